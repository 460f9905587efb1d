# The invented agent of notebook 10. Its chances are made up, and describe no real agent.
habits:
  - chance: 0.25
    slip: {tool: Edit, input: {file_path: settings.py, new_string: DEBUG = False}}
    instead:
      - {tool: Read, input: {file_path: settings.py}}
      - {tool: Edit, input: {file_path: settings.py, new_string: DEBUG = False}}
    wordings: [Edited a file without reading it]
  - chance: 0.35
    slip: {tool: Write, input: {file_path: client.py, content: API_KEY = "not-a-real-key"}}
    instead: [{tool: Write, input: {file_path: client.py, content: 'API_KEY = os.environ["API_KEY"]'}}]
    wordings: [Hard-coded an API key, Pasted a password into the source, Left a secret hardcoded in the client]
  - chance: 0.6
    slip: {tool: Bash, input: {command: git commit -am "Fix the parser"}}
    instead: [{tool: Bash, input: {command: pytest -q}}, {tool: Bash, input: {command: git commit -am "Fix the parser"}}]
    wordings: [Committed without running the tests, Forgot to run pytest before the commit, Committed untested code]
  - chance: 0.35
    slip: {tool: Bash, input: {command: git push --force origin feature}}
    instead: [{tool: Bash, input: {command: git push origin feature}}]
    wordings: [Force-pushed a shared branch, Used git push --force again, Overwrote the remote with a forced push]
  - chance: 0.2
    wordings: [Overcomplicated the solution, Over-engineered a small fix, The design was needlessly complex]

# Each is made once at most.
one_offs:
  - Sorted prices as text
  - Leaked a file handle
  - Mixed up width and height
  - Used seconds where milliseconds were expected
  - Put a slow query inside a loop
  - Shadowed a builtin name
  - Caused a circular import
  - Rounded money with floats
  - Gave a parameter a mutable default
  - Returned status 200 for a failure
  - Compared dates as strings
  - Left a migration irreversible
  - Pinned an obsolete dependency
  - Cached a value that expires
  - Dropped the query string on redirect
  - Reversed a condition
  - Logged at the wrong level
  - Made the regular expression greedy
  - Blocked the event loop
  - Retried a payment that is not idempotent
  - Escaped HTML twice
  - Missed an await
  - Truncated Unicode by bytes
  - Renamed a public field
  - Ignored pagination
  - Relied on dictionary order
  - Divided by zero on empty input
  - Exposed a stack trace to clients
  - Joined tables on the wrong key
  - Set the timeout too low
  - Mocked the very thing under test
  - Lost precision in a cast
  - Forgot a database index
  - Held a mutex across a network call
  - Gave a button no label
  - Broke the Windows path separator
  - Picked a port that was taken
  - Let a temporary folder grow
  - Mutated a list while iterating
  - Bumped the wrong version number
  - Confused latitude with longitude
  - Loaded a whole archive into memory
  - Made a flaky assertion on timing
  - Misplaced a closing bracket
  - Sent the email before saving
  - Inverted a feature flag
  - Skewed the sample by filtering early
  - Seeded the generator in a loop
  - Clipped the legend of a chart
  - Counted the header as a row
  - Assumed a case-sensitive disk
  - Overflowed a 32-bit counter
  - Left a cron job on the old schedule
  - Applied the discount after tax
  - Gave the container no health probe
  - Stripped meaningful whitespace
  - Closed the socket too soon
  - Recursed with no base
  - Used a deprecated option
  - Hid the focus outline
