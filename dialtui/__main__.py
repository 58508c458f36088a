from dialtui.cli import main

main()
