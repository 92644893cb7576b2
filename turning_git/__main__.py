from turning_git.cli.main import main

main()
