from mi9kit.cli import main

raise SystemExit(main())
