from tscbench.cli.main import main

main()
