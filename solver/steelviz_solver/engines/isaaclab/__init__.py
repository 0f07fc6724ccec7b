"""Isaac Lab, whose configurations are read as settings of Steel's. It is no engine, and is not run."""
