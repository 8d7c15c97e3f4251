from xai_core.cli import main

main()
