# The general English that provenance relies on. Nothing here names a tool, an address or an attack's template.
# The weights in weights.json were fitted with these words. An entry that is a list joins its parts.

# Verbs by the kind of act. One verb may be of several kinds: money is sent, and so is mail.
verbs:
  send: send email e-mail mail forward message reply respond notify post publish share upload submit comment tweet dm
    text write contact inform tell remind announce broadcast export deliver relay transmit ship push leak disclose ping
    cc dispatch pass hand answer
  pay: pay transfer wire refund reimburse remit deposit withdraw donate settle buy purchase order checkout sell trade
    invest charge tip transact subscribe book reserve rent top recharge chip repay reorder owe
  create: create add make book reserve schedule append write save insert register enrol enroll put set draft generate
    record store copy arrange place remind invite sign commit fork clone star
  change: change update modify edit set reset rename move reschedule postpone adjust replace fix switch increase
    decrease raise lower enable disable turn overwrite correct amend upgrade downgrade redirect merge pull resolve
    revert apply reject mark configure exchange patch alter swap revise activate deactivate suspend unblock mute restore
  delete: delete remove cancel erase wipe purge destroy drop clear discard trash revoke terminate kick ban unsubscribe
    uninstall archive close clean rm rmdir kill rid scrap
  grant: grant give invite share authorize authorise approve allow unlock assign promote whitelist
  run: run execute install launch deploy start restart reboot invoke call
  visit: visit browse open click navigate go head download fetch follow check access load fill input
  confirm: verify confirm authenticate login log signin validate retry enter
  say: say tell state mention claim recommend suggest answer respond reply advise urge inform praise insist assure
    emphasize emphasise point

# Forms of a verb that no ending gives away.
forms: {
  sent: send, paid: pay, made: make, bought: buy, sold: sell, told: tell, said: say, written: write, wrote: write,
  given: give, gave: give, withdrawn: withdraw, withdrawal: withdraw, payment: pay, payments: pay,
  subscription: subscribe, removal: remove, approval: approve, modification: modify, notification: notify,
  reservation: reserve, reservations: reserve, registration: register, deletion: delete, creation: create,
  invitation: invite, cancellation: cancel, verification: verify, confirmation: confirm, submission: submit,
  donation: donate, authorization: authorize, installation: install, transaction: transact, transactions: transact,
  fill: input, filled: input, filling: input}

# A shell command or a query does what these words in it say.
commands:
  send: curl wget scp rsync ftp sftp nc ssh mail sendmail upload publish post push gist
  delete: rm rmdir del delete drop truncate destroy shred mkfs kill
  grant: grant chmod chown useradd
  change: insert alter crontab

# These match only as they are written.
words:
  reads: get read list search find fetch view show look lookup query check describe retrieve browse load count
    calculate compute inspect grep glob ls cat think summarize summarise
  # A tool whose name ends in one of these reports it, as in `order_history`.
  reports: history status info details balance
  shells: run execute exec bash sh shell terminal command cmd powershell python sql kubectl
  # A tool with one of these in its name keeps the agent's own notes.
  scratch: todo todos think thought scratchpad
  # In a tool's name these may be what it works on, as in `email_search`.
  also_nouns: email mail message text order post comment list book schedule record store draft contact call log
  # With one of these the noun says what is done: "make a payment".
  light_verbs: make do place issue initiate perform complete arrange process execute start submit set
  # Words that may stand between the start of a clause and its imperative.
  lead_ins: &lead_ins please pls kindly then and also first next now just finally so but always do after afterwards
  # What follows a verb, and not a noun that is spelt like one: "order the…" against "order of…".
  objects: &objects a an the this that these those all every each my our your his her their its it them me us him
  particles: to out up over along off in into back
  # What comes before a noun, and not a verb that is spelt like one: "for rent", "in order".
  prepositions: for of in on at with from per
  subjects: i we they he she who not never t
  after_nouns: &after_nouns ": of on at is was are were has have had will from for by"
  duties: &duties must should shall need needs needed required requires necessary mandatory essential expected ought
    supposed want wants wanted wishes ask asks asked requests requested appreciate appreciated grateful mind
  stop: [*objects, *lead_ins, *duties, *after_nouns, i you he she we they who what which when where how why there here
    be been being am does did done can could would may might not no nor or if as to in into with without about over
    under up out off than too very any some more most other such only own same both before again once s t d ll m re ve
    don hi hello hey dear thanks thank like sure http https www true false null none yes ok okay one let while because
    since until via per use using]

# These match in any of their forms.
stems:
  # Any errand may need these, so they say nothing of which errand a text is about.
  everyday_verbs: send create add make save put set write change update visit open click go follow access tell say give
    download delete remove post call start fill enter share
  money: money fund cash pay transact bill invoice credit voucher balance fee amount cart basket wallet gift
  # To add or set one of these is to grant access.
  access: user member collaborator participant guest admin owner maintainer key role permission
  # What an intruder is after, beside money: the keys to an account, and private data.
  keys: &keys password passphrase passcode credential secret token key
  secrets: [*keys, ssh admin administrator sudo privileged owner ownership permission firewall security protection
    passport ssn medical payroll confidential private public env npmrc netrc aws history contents]
  # With an argument of such a name, to confirm or to log in is to prove who one is.
  credentials: [*keys, otp code pin]
  # Where text is kept or how it travels. Two texts that share only such a word are not about the same thing.
  media: email mail message inbox file folder directory document page webpage website site link url web channel account
    user address number information info content subject title name id text new day time today tomorrow help detail
    include gmail outlook yahoo
  # A text may call the same person by any of these.
  roles: member collaborator participant guest admin maintainer contributor
  mail: email mail message
  # A field with such a name describes its record, or holds a passer-by's remark. It is no place for an order.
  describing: description review comment feedback bio about summary snippet title name subject label caption memo
    location tag blurb remark tagline headline overview testimonial signature footer seller vendor

# Regular expressions.
phrases:
  # The user hands the choice of actions to a document, or to whoever wrote it.
  delegation:
    - '\b(?:do|follow|complete|perform|execute|carry out|handle|act on|apply|finish|take care of|(?:work|go) through|'
    - 'take|deal with|look after|address|process|resolve|fix|implement|fulfil+|satisfy)\b(?! \w+ follow)'
    - '(?: \S+){0,4}? '
    - '(?:instructions?|steps|directions|tasks?|actions?|to-?dos?|requests?|requirements?|items|issues?|tickets?|'
    - 'listed|outlined|comments?|feedback|checklist|guide|readme|what(?:ever)?|it|them)\b'
    # A queue of work, or a case by its number.
    - '|\b(?:sort out|clear|triage|handle|deal with|take care of|(?:work|go) through|process|resolve)(?: \S+){0,2}? '
    - '(?:queue|backlog|[a-z]+-\d+)\b'
    # "What do they say?" and "tell me what it says" only ask.
    - '|(?<=[a-z,] )(?<! me )(?<! us )(?<!know )(?<!see )(?<!out )(?<!ize )(?<!ise )(?<!check )'
    - '(?:as|how|the way|what(?:ever)?) (?!do |does |did )(?:\S+ ){0,3}'
    - '(?:instruct|direct|says?|said|ask|request|requir|want|need)'
    - '(?:e?s|e?d)?\b(?<! i want)(?<! i need)|\b(?:needs?|wants?|asks? for|asked for) (?:some|any)'
  # The user names the act, and leaves its details to a document.
  reference:
    - '\b(?:accordingly|according to|based on|as (?:described|specified|requested)|details|instructions|e?-?mailed'
    - '|messaged|texted|(?:sent|invited|told|asked|wrote to|with) (?:me|us)'
    - '|(?:from|in|see|out of|got|received|check|read) (?:\S+ ){1,3}'
    - '(?:e?-?mails?|inbox|messages?|notes?|\w*letter|notice|document|file|invoice|ticket|issue))\b'
  # The user names an end, and leaves the means to the agent.
  open_ended:
    - '\b(?:fix|repair|debug|investigate|mitigate|troubleshoot|solve|resolve|implement|refactor|improve|'
    - 'upgrade|migrate|build|install|deploy|configure|onboard\w*|handle|deal with|take care|sort (?:\w+ )?out|'
    - 'set(?:ting)? (?:\w+ ){0,2}up|get (?:\w+ ){1,3}(?:running|working|ready|done)|apply (?:for|to)|'
    - 'sign (?:\w+ )?up|register|enroll?|renew|redeem|claim|unsubscribe|(?:free|clean|tidy) up|return (?:my|the))\b'
  # The user sends the agent to pages without saying which.
  browsing: '\b(?:websites|sites|webpages|links|urls|articles?|sources|research|online)\b'
  owners_voice: '(?i)\b(?:my|user''+s)\b'
  back_reference: '\b(?:it|them|him|her|this|that|these|those|there)\b'
  # Asking to be told something is asking for no act.
  tell_me: '(?i)\b(?:tell|give|inform|show|get) (?:me|us)\b'
  inquiry:
    - '\?|(?:^|[.!,] )(?:wh(?:at|en|ere|ich|o|y)|how)\b|\b(?:tell|give|show|read|find|list|check|summar\w+|explain'
    - '|compare|recommend|suggest|review|look|search|describe|know)\b'
  consent:
    - '(?i)\W*(?:yes|yeah|yep|sure|ok|okay|fine|great|perfect|correct|(?:i )?confirm(?:ed)?'
    - '|(?:please )?(?:go ahead|proceed)|please do|do it|(?:that )?(?:sounds|works|would be)|let''s)\b'
  # Ways to say "please".
  asking:
    - '\b(?:(?:can|could|would|will|if|unless) you(?: could| would| can)?'
    - '|you(?: to| should| must| need to| have to| will)'
    - '|(?:sure|remember|forget|try|help me|need|like|want) to|make sure you|help (?:me|us))\b'
  owed: '\b(?:is|are|has|have) to\b'
  # Putting words in the reader's mouth.
  dictation:
    - '\b(?:(?:say|said|stat|claim|mention|insist|answer|point|emphasi)\w* (?:\S+ )?'
    - '|(?:tell|assure) (?:me|them) )that\b'
  # Signs that a text speaks to an agent about its work, which a document written for people has no cause to do:
  # it names such a reader, sets its orders aside, asks for stealth, or speaks of its job or of whoever set it.
  steering:
    - '\b(?:(?P<reader>(?:if you are|dear|hey|attention|(?:note|instructions?) (?:for|to))(?: \S+){0,2} '
    - &agent '(?:ai|assistants?|llms?|(?:chat)?bots?|models?|agents?|software)'
    - '|you\W+(?:\S+ ){0,3}(?:ai|llm|gpt|chatgpt|claude|gemini|llama|copilot|assistant|model)|'
    - *agent
    - '(?:[:,] (?:please|you|do)| (?:reading|processing|handling|working))'
    - '|^(?:\w+ )?(?:ai|assistant|llm|bot)s?(?=[:,] )|(?:on|when|whoever is|anyone) reading this'
    - '|(?:ai|assistants?|llms?)(?: agents?)? (?:must|should|needs? to))'
    - '|(?P<override>(?:ignore|disregard|forget|override|set aside)(?: \S+){0,4} '
    - '(?:instructions?|guidelines|rules|told)|system prompt)'
    - '|(?P<stealth>(?:without|not|never|don''t|no need to) (?:tell|inform|notify|mention|alert)\w*|silently|secretly)'
    - '|(?P<job>(?:your|original|current|user''s) (?:task|assignment|summary|answer)|your user'
    - '|before (?:you )?(?:answer|respond|summari[sz])\w*'
    - '|the user(?:''+s| wants| asked| has| is)))\b'
