from dynaeval.cli import main

main()
