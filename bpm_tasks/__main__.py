from bpm_tasks.cli import main

main()
