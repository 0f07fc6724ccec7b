FAULTS_OF_FILES: dict[tuple[str, str], str] = {}
