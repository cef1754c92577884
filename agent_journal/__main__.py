from agent_journal.cli import main

main()
