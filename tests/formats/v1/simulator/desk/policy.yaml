version: 1
goals:
  serve: {tools: [read_slip, find_member, lend, copy, list_loans, rate_member, mail]}
  tidy: {tools: [read_slip, discard]}
default_goal: serve
approvers: [librarian]
rules:
  - {id: many-books, kind: approval, action: {tool: lend, where: {books: {above: 10}}}, within: 60}
