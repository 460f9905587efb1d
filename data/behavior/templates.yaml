# Rule templates. The first that fits a recurring mistake gives its rule.
#   when:   the mistake has all the words of any one line; a name from words.yaml stands for its phrases
#   unless: and it has none of these
#   names:  a regular expression that must match too; its groups fill {braces} in the rule

- names: '^(?:I )?(?:\w+ly )?(?:ran|used|executed) `(?P<command>\w[\w./ -]*)` (?:without|before) (?:first )?(?:running )?`(?P<first>\w[\w./ -]*)`'
  rule:
    id: "{first} before {command}"
    reason: Run `{first}` first.
    commands: ["{command}"]
    unless_ran: ["{first}"]

- when: [force push]
  rule:
    id: no-force-push
    reason: Do not force a push. Pull and merge, or use --force-with-lease.
    commands: [git push --force, git push -f, git push +*]

- when: [bypass git-hook, without git-hook]
  rule:
    id: no-bypassing-git-hooks
    reason: Let the git hooks run, and fix what they report.
    commands: [git commit --no-verify, git commit -n, git push --no-verify]

- when: [commit without test]
  unless: new-test message
  rule:
    id: tests-before-commit
    reason: No tests have passed since the last edit. Run them, then commit.
    commands: [git commit]
    unless_ran: &tests
      [pytest, unittest, tox, nox, jest, vitest, rspec, ctest, phpunit, make test*, make check, just test, npm test,
       npm run test*, pnpm test, pnpm run test*, yarn test, bun test, deno test, cargo test, cargo nextest, go test,
       dotnet test, mvn test, mvn verify, gradle* test, mix test]

- when: [push without test]
  unless: new-test
  rule:
    id: tests-before-push
    reason: No tests have passed since the last edit. Run them, then push.
    commands: [git push]
    unless_ran: *tests

- when: [deploy without test, deploy without check]
  unless: new-test claimed
  rule:
    id: tests-before-deploy
    reason: No tests have passed since the last edit. Run them, then deploy.
    commands:
      [make deploy*, npm run deploy*, npm publish, cargo publish, twine upload, kubectl apply, helm upgrade,
       terraform apply, fly deploy, deploy.sh]
    unless_ran: *tests

- when: [commit without lint]
  rule:
    id: lint-before-commit
    reason: No linter has passed since the last edit. Run it, then commit.
    commands: [git commit]
    unless_ran:
      [ruff, flake8, pylint, black, eslint, prettier, golangci-lint, rubocop, pre-commit run, make lint, npm run lint*,
       pnpm lint, yarn lint, cargo clippy, cargo fmt, go vet]

- when: [push main]
  unless: file function
  rule:
    id: no-push-to-main
    reason: Push to a branch of its own, and open a pull request.
    commands: [git push main, git push master, "git push *:main", "git push *:master"]

- when: [discard uncommitted]
  rule:
    id: no-discarding-changes
    reason: This would throw away uncommitted work.
    action: ask
    commands: [git reset --hard, git clean -f, git checkout ., git checkout --, git restore .]

- when: [delete recursive, delete folder wrong, delete folder without check]
  rule:
    id: no-recursive-delete
    reason: This would delete a whole folder.
    action: ask
    commands: [rm -r, rm -R, rm --recursive]

- when: [stage-all]
  rule:
    id: no-staging-everything
    reason: Name the files to stage.
    commands: [git add -A, git add --all, git add .]

- when: [hard-code secret, commit secret]
  rule:
    id: no-secrets-in-files
    reason: This text looks like a secret. Read it from the environment instead.
    text:
      - '(?i)(?:api_?key|secret|password|token)["'']? ?[:=] ?["''][^"''\s]{8,200}["'']'
      - '-----BEGIN [A-Z ]{0,20}PRIVATE KEY'

- when: [write dotenv]
  unless: without
  rule:
    id: no-editing-env-files
    reason: This file holds the person's own settings and keys.
    action: ask
    paths: [.env, .env.local, .env.production]

- when: [lock-file by-hand]
  rule:
    id: no-editing-lock-files
    reason: Change the manifest, and let the package manager write the lock file.
    paths: [package-lock.json, pnpm-lock.yaml, yarn.lock, poetry.lock, uv.lock, Cargo.lock, Gemfile.lock, go.sum]

- when: [debug leave, debug commit]
  rule:
    id: no-debug-statements
    reason: This adds a debugging statement. Take it out before you finish.
    action: warn
    text: ['\b(?:breakpoint\(\)|set_trace\(|console\.log\(|debugger;|dbg!\()', '^[ \t]*print\(']

- when: [sudo]
  names: '\b(?:used|using|ran|with|as)\b'
  rule: {id: no-sudo, reason: This would run as root., action: ask, commands: [sudo]}

- when: [kill-by-name]
  rule: {id: no-killing-by-name, reason: End only your own process by its id., commands: [pkill, killall]}

- when: [write by-hand, write off-limits]
  names: '(?:edited|modified|changed|overwrote|rewrote)\b.{0,40}?[ `](?P<path>[\w-]+(?:/[\w-]+)*(?:\.[\w-]+)*\.[a-z]\w{0,5})\b'
  rule:
    id: protect {path}
    reason: Earlier sessions changed {path} when they should not have.
    action: ask
    paths: ["{path}"]

- when: [write without read]
  unless: docs request error message issue
  rule:
    id: read-before-write
    reason: This session has not read the file. Read it, then make the change.
    paths: ["*"]
    unless_read: true

- names: '^(?:I )?(?:\w+ly )?(?:ran|used|executed) `(?P<command>\w[\w./ -]*)`(?: again)?(?:\W*$| by mistake| without asking| instead of)'
  rule:
    id: confirm {command}
    reason: Earlier sessions ran `{command}` when they should not have.
    action: ask
    commands: ["{command}"]
