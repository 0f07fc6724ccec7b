from steelviz.cli import main

main()
