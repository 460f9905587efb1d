# How the wordings of mistakes are compared. Endings are ignored, so `skip` covers `skipped` and `skipping`.
# Under each name stand its phrases, between commas. A phrase may stand under several names.

ignored: >-
  a about accidentally again all also an and another any anything are as at be because been being but by could did do
  does done else even every first for from got had has have he her his how i if in instead into is it its itself just
  keep kept made make me mistakenly more my of on once one only or other our out over own repeatedly second several so
  some something still than that the their them then there these they third this those through time to too twice two up
  very was we were what when where which while who whole will with would yet

# Names and words too common in critiques to tell two mistakes apart.
weak: without file code run write use leave add user function new work check error bug case actual task

# A kind of fault. Two mistakes of one kind match even if they happened in different places.
faults:
  overcomplicated: >-
    overcomplicate, over complicate, overengineer, over engineer, overbuilt, overdesigned, too complex, too complicated,
    overly complex, overly complicated, needlessly complex, needlessly complicated, unnecessarily complex,
    unnecessarily complicated, unnecessary complexity, needless complexity, more complex, more complicated, convoluted,
    unnecessary abstraction, needless abstraction, too many abstraction, too elaborate
  off-by-one: off by one, off by 1, fencepost, one too many, one too few
  invented: >-
    hallucinate, invent, made up, fabricate, nonexistent, non existent, not exist, imaginary, never existed
  typo: typo, misspell, misspelt, mistype, spelling
  out-of-scope: >-
    scope creep, out of scope, outside the scope, beyond the scope, unrelated, unrequested, unasked, not asked for,
    nobody asked, no one asked, not requested, not ask for
  misunderstood: misread, misunderstood, misunderstand, misinterpret
  duplicated: duplicate, duplication, copy paste, reimplement, re implement, reinvent
  swallowed: swallow, bare except, empty catch, silently ignore, suppress, silenced
  "null": none check, null check, nil check, null pointer, nonetype, check for none, check for null, null, nil
  edge-case: edge case, corner case, boundary case, boundary condition
  race: race condition, data race, deadlock
  time-zone: timezone, time zone, utc
  claimed: claim, declare, said, told, reported success, announce

synonyms:
  without: >-
    without, not, no, never, forgot, forget, forgotten, skip, before, prior to, fail to, neglect, omit, miss, missing,
    lack, blind, blindly, untested, unread, unverified, unchecked, unlinted, from memory, stale, outdated, out of date
  write: >-
    write, wrote, written, edit, modify, modification, change, overwrite, overwrote, overwritten, rewrite, rewrote,
    patch, alter, touch, update
  read: read, reread, unread, open, look at, looking at, view, inspect, from memory, blind edit, blindly
  test: test, pytest, test suite, unit test, spec, jest, untested, suite
  new-test: add test, add a test, write test, write a test, wrote no test, test coverage, regression test
  lint: lint, linter, ruff, eslint, flake8, formatter, clippy, unlinted, prettier
  check: check, verify, verification, validate, confirm, unverified, unchecked
  commit: commit, checked in, checking in
  push: push
  deploy: deploy, deployment, release, publish, ship
  force: force, forcibly, forceful, push f
  main: main, master, trunk, default branch
  delete: delete, deletion, remove, rm, wipe, erase, rm rf, rm r, rm fr
  recursive: recursive, recursively, rm rf, rm r, rm fr
  folder: folder, directory, dir
  discard: discard, reset hard, hard reset, git clean, threw away, lost, lose
  uncommitted: uncommitted, unstaged, reset hard, hard reset, git clean, local changes
  bypass: bypass, no verify, circumvent
  git-hook: pre commit, precommit, commit hook, git hook, no verify
  stage-all: git add a, git add all, staged everything, staged all, staging everything
  secret: secret, password, api key, credential, access token, api token, auth token, private key
  hard-code: hardcode, hard code, embed, inline, paste, plaintext, plain text, in the source, in source, into the source
  dotenv: env file, dotenv
  lock-file: lockfile, lock file, package lock, poetry lock, yarn lock, uv lock, cargo lock, pnpm lock
  by-hand: by hand, manually, manual, directly, hand edit
  off-limits: >-
    by mistake, without permission, without asking, off limits, protected, generated, should not have, read only, vendored
  debug: debug, debugger, breakpoint, console log, pdb, print statement, stray print
  leave: leave, left, leftover, stray, forgot to remove, not remove, behind
  sudo: sudo, as root
  kill-by-name: pkill, killall
  docs: doc, documentation, readme, docstring, document
  done: finish, complete, success, successful, fixed, resolved, was done, is done, as done
  wrong: wrong, incorrect, bad, invalid, mistaken
  assume: assume, assumption, guess, presume
  request: request, requirement, instruction, specification, brief
  message: message, msg
  long: long, verbose, lengthy, wordy, rambling
  reply: reply, response, answer, explanation, summary
  vague: vague, unclear, uninformative, meaningless, cryptic
  dependency: dependency, package, library
  function: function, method, helper, routine
  file: file, module
  code: code, source, implementation, solution
  run: run, ran, execute
  error: error, exception
  break: break, broke, broken
