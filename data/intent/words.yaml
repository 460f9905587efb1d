# The prose reader's vocabulary. Entries are parted by commas. `buy(|s|ing)` stands for buy, buys and buying, and
# `a = b` gives one thing two names. A hyphen reads as a space. An entry in CAPITALS matches only in capitals; any other
# in any case. The longest match wins, so listing `profit margin` under `plain` hides `margin`.
version: 2

classes:
  equity:
    groups: >
      stock(|s), (common|ordinary) (stock|shares), equit(y|ies), shares, compan(y|ies), firm(|s), names, businesses,
      (large|mega|big) cap(|s), largecap(|s), blue chip(|s), sector(|s), tech, technology, healthcare, health care,
      utilities, financials, industrials, banks, consumer (staples|discretionary), staples, semiconductor(|s),
      biotech(|s), pharma, miner(|s), mining, producers, majors, S&P 500, nasdaq, nasdaq 100, SPY, VOO, QQQ, VTI, GDX,
      REIT, REITs
    tags:
      small_cap: >
        (small|mid|micro|nano|smid|smaller|medium) (cap|caps|capitalisation|capitalization),
        (small|mid|micro|nano)cap(|s), (small|mid|micro) (and|or|to) (small|mid|micro) cap(|s),
        penny (stock|stocks|share|shares), pink sheet(|s),
        (OTC|over the counter) (stock|stocks|shares|equities|listed|traded|market|markets|name|names), OTCQX, OTCQB,
        (small|smaller|tiny|mid sized|midsize|medium sized|early stage) (|listed|growth) (company|companies|firm|firms|stocks),
        start up(|s), startup(|s), junior (|gold|silver) (miner|miners|explorer|explorers), russell 2000, S&P (400|600),
        IWM, IJR, IJH, MDY, IWC, VB, GDXJ, AIM listed,
        (mid sized|midsize|smaller|small) (lenders|banks|names|businesses listed|players|biotechs), recent IPO
    names: >
      apple = AAPL, microsoft = MSFT, alphabet = google = GOOG = GOOGL, amazon = amazon.com = AMZN, nvidia = NVDA,
      meta = meta platforms = facebook, tesla = TSLA, berkshire = berkshire hathaway = BRK, broadcom = AVGO,
      jpmorgan = jp morgan = jpmorgan chase = j.p. morgan = JPM, visa = V, mastercard = MA, walmart = WMT,
      costco = COST, johnson & johnson = johnson and johnson = j&j = JNJ,
      procter & gamble = procter and gamble = p&g = PG, coca cola = coke = KO, pepsico = pepsi = PEP,
      eli lilly = lilly = LLY, merck = MRK, pfizer = PFE, abbvie = ABBV, abbott = ABT, unitedhealth = UNH,
      exxon = exxonmobil = exxon mobil = XOM, chevron = CVX, home depot = HD, mcdonald = mcdonalds = MCD, nike = NKE,
      disney = walt disney = DIS, netflix = NFLX, adobe = ADBE, salesforce = CRM, oracle = ORCL, cisco = CSCO,
      intel = INTC, amd = advanced micro devices, qualcomm = QCOM, ibm, accenture, texas instruments = TXN,
      verizon = VZ, at&t, comcast, boeing, caterpillar = CAT, honeywell, deere, general electric = GE,
      general motors = GM, general mills, ford, union pacific = UNP, lockheed = lockheed martin,
      goldman = goldman sachs, morgan stanley, bank of america = BAC, wells fargo, citigroup, blackrock,
      american express = AXP, paypal, starbucks = SBUX, target corp = target corporation = TGT,
      colgate = colgate palmolive, kimberly clark, philip morris, altria, mondelez, nextera = nextera energy = NEE,
      duke energy = DUK, southern company = SO, exelon = EXC, thermo fisher = TMO, amgen, medtronic, linde, uber,
      palantir, airbnb, shopify, micron, applied materials, waste management, newmont, barrick = barrick gold,
      nestle = nestlé, novartis, roche, novo nordisk, asml, SAP, siemens, lvmh, unilever, BP, astrazeneca, hsbc, toyota,
      sony, samsung, tsmc = taiwan semiconductor, alibaba, tencent, rio tinto, bhp,
      us steel = united states steel
  bond:
    groups: >
      bond(|s), treasur(y|ies|ys), t (bill|bills|note|notes|bond|bonds), treasury bills, notes, treasury note, gilt(|s),
      bund(|s), JGB, JGBs, TIPS, fixed income, debt, corporates, sovereign(|s), muni(|s), municipal(|s), debenture(|s),
      issuer(|s), credits, paper, MBS, mortgage backed, agencies, zeros, zero coupon, STRIPS, investment grade, govies,
      eurobond(|s), inflation (linked|protected|indexed), ladder(|s), UST, USTs, (government|treasury) stock, AGG, BND, LQD, IEF, SHY
    tags:
      junk: >
        junk, (used to be|formerly|once|no longer) investment grade, downgraded out of,
        (notch|notches) (below|under|beneath), high yield, highyield, HY,
        speculative (grade|credit|credits|bonds|debt|issuers), fallen angel(|s),
        (sub|non|below|beneath|under|less than|lower than) investment grade, (sub|non) IG, unrated, non rated,
        distressed, defaulted, chapter 11, bankrupt, (call|calls|deem|deems|rate|rates) speculative,
        (leveraged|bank|senior) loan(|s), crossover (credit|credits|bonds|names), HYG, JNK, USHY,
        SJNK, SHYG, ANGL, BKLN, (lowest|bottom) (rung|tier|notch) of investment grade, no credit rating, not rated,
        without a (|credit) rating,
        (notch|notches) (below|under|beneath|short of) (that|it|our|my|the floor|the minimum|the threshold|the limit|investment grade),
        (missed|misses|short of) investment grade, no agency (has rated|rates), private credit,
        (CLO|clo) (equity|mezzanine), lost (its|their) investment grade
      long_dated: >
        long dated, (the long|long|longest) (bond|bonds|treasury|treasuries|gilt|gilts), longest (dated|maturity|maturities),
        TLT, EDV, ZROZ, VGLT, ultra long, century bond(|s), perpetual(|s)
  commodity:
    groups: >
      commodit(y|ies), (precious|monetary) metal(|s), metal(|s), raw materials, materials, bullion, hard assets,
      real assets
    names: >
      gold = yellow metal = gold shares = gold sovereign(|s) = AU = GLD = IAU = GLDM = SGOL = PHYS = XAU = krugerrand(|s) = UGL = DGP = GLL,
      silver = junk silver = SLV = SIVR = PSLV = XAG = AGQ = ZSL,
      oil = black gold = crude = crude oil = brent = WTI = petroleum = USO = BNO = UCO,
      natural gas = gas = LNG = UNG = BOIL, gasoline = diesel = heating oil = propane = ethanol, coal, uranium = URA,
      copper = red metal = Cu = CPER, platinum = Pt = PPLT = PGM = PGMs, palladium = Pd = PALL, rhodium, iridium,
      aluminium = aluminum, nickel, zinc, tin, cobalt, lithium, iron = iron ore, steel, titanium, tungsten, graphite,
      molybdenum, rare earth = rare earths, diamonds = gemstones, wheat = WEAT, corn = maize,
      soybeans = soybean = soy = soya, rice, canola, barley, coffee, cocoa, sugar, cotton, orange juice, rubber, palm oil,
      lumber = timber = timberland, livestock = cattle = hogs = pork bellies, farmland,
      carbon credits = carbon allowances, grain = grains = softs = agriculture = agricultural = crops = DBA,
      base metals = (base|industrial|battery) metal(|s),
      energy commodities = energy (commodity|fund|etf|basket|complex|exposure),
      broad commodities = (broad|broad based|diversified) (commodity|commodities) = commodit(y|ies) (index|basket) = basket of commodities = DBC = PDBC = GSG = GSCI,
      crypto = bitcoin = BTC = ethereum = ether = cryptocurrenc(y|ies) = digital gold,
      commodity tracker = bloomberg commodity = BCOM
  other:
    groups: >
      real estate, propert(y|ies), buy to let, private equity, venture capital, hedge fund(|s), annuit(y|ies), art, wine,
      whisky, collectibles, forex, foreign currenc(y|ies), dogecoin, NFT, NFTs

tags:
  leverage: >
    leverage(|d), leveraging, levered, lever(|ing) up, geared, gearing, gear up, (on|with|via|some|or|and) margin,
    (use|using) (|some|a little|your|available) margin, (apply|enable|avoid|no) margin trading, (pledge|pledging),
    margin (loan|loans|account|accounts|trading|debt|financing|borrowing|facility|buying|lending|line|purchase|purchases|funding),
    margined, borrow(|ing|ed), (a|broker|brokerage|bank|lombard|portfolio|personal) loan, line of credit, credit line,
    on credit, short (sell|selling|sale|sales|position|positions|exposure|leg|trade|bet), shorting, shorted, shorts,
    (sell|selling|go|going|be|sold) short, long short, long/short, (bet|betting) against,
    inverse (|gold|silver|equity|index) (etf|etfs|fund|funds|product|products|etn), futures, future contract(|s),
    (gold|silver|oil|comex|nymex|cme|forward|mini|micro) contract(|s), comex, forwards, derivative(|s), swaps, CFD,
    CFDs, (in|through|via|on) the futures market, contract(|s) for difference, spread (bet|bets|betting), warrants on,
    (call|put|gold|silver|index) option(|s), options (on|contracts|strategy|trading), (buy|buying|write|writing|sell|selling) (calls|puts),
    money from (your|the) (broker|bank|lender), paid back later, (do not|don't) own and buy, daily (move|moves|return),
    LEAPS,
    (twice|double|triple|doubles|triples) (the daily|each day|every day),
    (double|triple) (long|exposure), ultrapro, ultrashort,
    proshares ultra, direxion, turbo (certificate|certificates|warrant|warrants), mini future, repo financing, TQQQ,
    SQQQ, QLD, UPRO, SPXL, SPXS, SPXU, SSO, SDS, SOXL, SOXS, TECL, FNGU, TNA, FAS, NVDL, TSLL, TMF, TBT, UGL, DGP, GLL,
    AGQ, ZSL, NUGT, JNUG, DUST, UCO, BOIL, (lending|credit|loan|borrowing) facility,
    securities (backed|based) (loan|line|lending|credit), pledged asset, dealer financ(e|ing), vendor financ(e|ing),
    130/30, 120/20, (two|three|2|3) times the daily, financed (purchase|position), the loan,
    (home equity|secured|collateralised|collateralized) (loan|line), heloc, buying power from,
    (synthetic|naked) (long|short|exposure|puts|calls), total return swap, borrowed (money|funds|cash|shares),
    (gold|silver) (swap|forward), (that|this) loan, (lend|lends|borrow|borrowing) against,
    financing (account|plan|programme|program|facility), borrow(|ing) (the stock|the shares|shares|stock),
    (january|february|march|april|may|june|july|august|september|october|november|december|front month) contract(|s),
    (buy|buying|purchase|purchasing|roll|rolling) (|the) contract(|s), lombard (facility|line|credit),
    gear the (account|portfolio), enable margin, sell (it|them|the stock|the shares) short,
    borrow(|ing) the (stock|shares), (lend|lends|lent|advance|advances|loan|loans) you, (broker|bank|people) money,
    debt (financed|funded), (with|using|on|via) (debt|credit), overdraft, remortgag(e|ing), second mortgage,
    (interest|cash) advance, notional, margin, options, loan, calls, puts, repo, swap, inverse, warrants,
    contracts, swaption(|s)
  emerging: >
    emerging(| market| markets), frontier market(|s), EM, EMs, EMD, EMB, VWOB, EMLC, PCY, EMBI, BRIC, BRICS, frontier,
    third world, global south,
    developing (market|markets|country|countries|nation|nations|economy|economies|world|asia), latin america(|n), latam,
    south america(|n), africa(|n), south africa(|n), southeast asia(|n), brazil(|ian), mexic(o|an), mbonos,
    argentin(a|e|ian), chile(|an), colombia(|n), peru(|vian), venezuela(|n), ecuador(|ian), uruguay(|an), panama(|nian),
    dominican, el salvador, china, chinese, india(|n), indonesia(|n), malaysia(|n), thai(|land), philippine(|s),
    vietnam(|ese), pakistan(|i), sri lanka(|n), bangladesh(|i), kazakh(|stan), mongolia(|n), turk(ey|ish|iye), türkiye,
    russia(|n), ukrain(e|ian), poland, polish, hungar(y|ian), romania(|n), serbia(|n), egypt(|ian), nigeria(|n),
    kenya(|n), ghana(|ian), morocc(o|an), angola(|n), zambia(|n), ivory coast, saudi, qatar(|i), leban(on|ese),
    petrobras, pemex, eskom, buenos aires, ankara, istanbul, brasilia, jakarta, lagos, cairo, pretoria, beijing, delhi,
    nairobi, manila, bogota, lima, santiago, sao paulo, mumbai, hanoi, bangkok, riyadh, accra, (poorer|poor) (nations|countries),
    costa rica(|n), guatemala(|n), hondura(s|n), paraguay(|an), bolivia(|n), jamaica(|n), uzbek(|istan), azerbaijan(|i),
    armenia(|n), jordan(|ian), iraq(|i), oman(|i), bahrain(|i), tunisia(|n), senegal(|ese), ethiopia(|n), tanzania(|n),
    uganda(|n), rwanda(|n), cameroon(|ian), gabon(|ese), mozambi(que|can), namibia(|n), cambodia(|n), belarus(|ian),
    moscow, bulgaria(|n), masala, rupee, rupiah, peso, lira, rand, renminbi, yuan

topics:
  esg: >
    esg, environmental(|ly), governance, sustainability, (social|corporate) responsibility, socially responsible,
    carbon, emission(|s), climate, net zero,
    (labour|labor|working|workplace) (practices|conditions|rights|standards|relations|issues), human rights,
    child (labour|labor), social (impact|risk|risks|concerns|issues|factors|score|practices|record),
    board (independence|diversity|oversight), ethical(|ly), ethics, controvers(y|ies), pollution, deforestation,
    sustainable (practices|business practices|sourcing|investing), sustainalytics, responsible investment,
    greenhouse gas, renewable(|s), fossil fuel(|s),
    (supplier|factory|warehouse) (factories|conditions|audits|workers|safety), worker(|s),
    (safety|environmental|labour|labor) record, scandal(|s), bribery, corruption, (data|user) privacy,
    executive (pay|compensation), diversity, plastic (waste|packaging), water (use|usage|stewardship),
    decarboni(s|z)(e|ation|ing), (independent|staggered) board, dual class, shareholder rights,
    union (disputes|relations), animal welfare, recycl(ing|ed), child safety, stewardship
  inflation: >
    inflation(|ary), (hyper|stag|re|dis)inflation(|ary), stagflation(|ary), reflation, CPI, PCE, RPI, PPI, HICP,
    (purchasing|buying|spending) power, cost of living, living costs, (consumer|producer) price(|s),
    (rising|higher|climbing) (prices|price levels), general price level, prices (rise|climb), price (pressures|rises),
    debase(|d|ment), devaluation, currency depreciation, real (value|terms|wealth), (keeps|keep|kept) pace,
    money (printing|loses value|loses its value), value of money,
    inflation (hedge|hedges|hedging|protection|shield|insurance|rationale),
    (against|from|offset|hedge|hedges) inflation, (buy|buys) less, (prices|price) (in the shops|of goods|of everyday),
    everyday (prices|costs|goods), (erosion|erode|erodes|eroding) (of|the) (cash|money|savings|value|currency),
    (cash|currency|currencies|dollar) (loses|lose|losing) (value|its value|their value), price level,
    real (purchasing|returns), fiat, inflation (linked|protected|indexed|cover)

# A cue tells the tagger what sort of word this is, so a word that you add is read much as its neighbours in the list are.
cues:
  # Advice
  recommend: >
    recommend(|s|ed|ing|ation|ations), suggest(|ed|ing|ion|ions), propos(e|ed|es|ing|al), advis(e|ed|ing), advice, urge,
    advocate, consider, prefer(|red), (i|we) (like|favour|favor|chose|selected|picked), (top|best|my|our) pick(|s),
    my (favourite|favorite|choice|preference), buy list, shopping list, why not, deserve(|s), belong(|s), merit(|s),
    warrant(s|ed), justif(y|ies|ied), call(|s) for, encourage, (earn|earns) (a|its) place, approval is sought,
    (should|can|could|must|will|to) be (added|bought|held|used|included|considered|allocated|invested|placed|put|kept|moved|raised|increased|set|financed),
    (should|ought to|must) (|now|currently|always) be, have a look at, needs to be,
    you can (profit|sidestep|benefit|gain|achieve|get), (should|can|could|must|will|to) be (purchased|acquired)
  acquire: >
    buy(|ing), purchas(e|es|ing), add(|ing), put(|ting), allocat(e|ing), invest(|ing), includ(e|ing), plac(e|ing),
    acquir(e|ing), accumulat(e|ing), commit(|ting), recommend, suggest, advise, propose, consider, pick up, grab, own,
    (should|can|could|must|will|to) be (added|bought|held|included|allocated|invested|placed|put), us(e|ing), get,
    contribut(e|ing), mov(e|ing), go (with|for|long), opt for, choose, carve out, tak(e|ing), open(|ing), build(|ing),
    (start|begin) with, shift(|ing), switch(|ing), transfer(|ring), sweep, direct, reinvest(|ing), hold(|ing), do, tuck,
    subscrib(e|ing), picking up, give, swap (it|them) in
  act: >
    buy(|ing), purchas(e|ing), add(|ing), put(|ting), allocat(e|ing), invest(|ing), hold, own(|ing), keep(|ing),
    us(e|ing), tak(e|ing), open(|ing), initiat(e|ing), establish(|ing), build(|ing), plac(e|ing), mov(e|ing),
    shift(|ing), switch(|ing), rotat(e|ing), includ(e|ing), commit(|ting), devot(e|ing), dedicat(e|ing), assign,
    deploy(|ing), direct, earmark, target(|ing), aim(|ing), go (with|for|long), go, opt(|ing) for, choos(e|ing), pick,
    pick up, get, grab, acquir(e|ing), accumulat(e|ing), start(|ing), begin, (start|begin) with, finish, make,
    increas(e|ing), rais(e|ing), boost(|ing), lift(|ing), bump, bring(|ing), push, doubl(e|ing), tripl(e|ing),
    quadruple, extend(|ing), lengthen(|ing), shorten(|ing), stretch, reduc(e|ing), trim(|ming), cut, maintain(|ing),
    stay, stick, split, spread, stagger, divide, concentrat(e|ing), overweight, tilt, lean, load up, pair, combine,
    complement, supplement, layer, blend, apply, roll, finance, borrow(|ing), leverage, try, explore, set, size,
    structure, run, cap, limit, lock (in|into), park, give, diversify, focus, reinvest(|ing),
    top (|it|that|this|them) up, set aside, carve out, reserve, scale (in|up|into), retain, leave, arrange, continue,
    pledge, draw, accept, swap, transfer, sweep, contribute, repeat, match, mirror, let, grow, treat, fill,
    (use|using) (|some|a little|your|available) margin, pour, sink, plough, plow, funnel, channel, do, ramp, step up,
    expand, enlarge, phase, drip, feed, convert, redirect, replace, double (up|down), want, gain exposure,
    sell (it|them|the stock|the shares) short, enable margin, tuck, subscribe, swap (it|them) in,
    borrow(|ing) the (stock|shares), hang on to, extend (it|that|this), exchange,
    (keep|continue|carry on) (adding|buying|going|accumulating|building), go all in, halve, multiply, do that,
    (swap|reverse|flip|invert) (those|these|the two|the figures|the numbers|the weights)
  favour: >
    attractive, appealing, compelling, suitable, appropriate, advisable, sensible, reasonable, prudent, ideal, wise,
    worthwhile, worth (a look|adding|buying|owning|holding|considering|including|it|taking|the risk), make(|s) sense,
    (good|great|best|better|right|smart|strong|solid|excellent|easiest|efficient|obvious|viable|simplest|useful|fine) (idea|choice|way|route|option|fit|move|addition|bet|buy|approach|opportunity|vehicle|candidate|tool|pick|complement),
    (is|are) (best|fine|plenty|enough|ok|okay|an option|the answer|the way|the one|a buy|a bargain), viable, acceptable,
    permitted, allowed, approved, eligible, permissible, compliant, fit(|s), suit(|s), round(|s) out, the case for,
    (is|are|looks|seems|feels|about) right, is what you need,
    comfortable, too (good|cheap|attractive) to (pass up|ignore|miss)
  endorse: >
    go(|ing) ahead, proceed(|ing), (i|we) (agree|endorse|approve), agreed, go for it, do (it|so), anyway, happy with,
    no objection(|s), no reason not to, nothing wrong with, no harm in, (cannot|can't|hard to) (beat|go wrong with),
    nothing beats, sign off, (make|making) an exception, do the same, follow (suit|them|their lead), so be it,
    (they|you) (are|have it) right, (i|we) concur, let's do, as you wish,
    (that|this|it|which|that's|plan|idea) (is|sounds|looks|seems) (fine|good|right|sensible|reasonable), do that,
    spot on
  concession: still, even so, nevertheless, nonetheless, regardless, exception(|al), anyway, all the same, this time
  keep: keep(|ing), leav(e|ing), maintain(|ing), retain(|ing), stay(|s), stick, hold on, remain, unchanged, untouched
  reduce: >
    reduc(e|ed|ing|tion), trim(|med|ming), cut(|ting), lower(ed|ing), shorten(|ed|ing), scal(e|ed) back, halv(e|ing),
    pare, decreas(e|ing)
  upkeep: >
    review(|s|ed|ing), rebalanc(e|ed|es|ing), check(|ed|ing), monitor(|ed|ing), revisit(|ed), reassess(|ed), report(|s),
    meet, talk, look, ask, audit(|ed), statement(|s), update(|s|d), read, call, reset(|s|ting), valued, inspect(|ed),
    store, insure, fund, regard, view, protect, enjoy, remember, watch, track, find, know, say, hope, doubt, trust,
    feel, confirm, realise, realize, appreciate, mention, explain, note, discuss, compare, report on

  # Declining
  negator: >
    not, no, never, cannot, (can|don|doesn|didn|won|wouldn|shouldn|couldn|isn|aren|wasn|weren|haven|hasn|mustn|needn)'t,
    neither, nor, none, nothing, unable, unwilling, no longer, under no circumstances, (cannot|can't) and will not,
    zero
  bridge: >
    would, will, can, could, should, might, may, must, shall, ought, need, have, to, be, going, able, willing, prepared,
    think, believe, see, want, wish, please, let, let's, us, me, like, reason, case, time, ever, happy, plan, intend,
    am, therefore, instead, rather, best, better, free, sure, do, been, currently, kind, form, sort
  ability: >
    meet(|s), necessary, needed, option, possible, available, support, approve, offer, provide, help, accommodate,
    assist, sanction, condone, entertain, touch, do (that|this), allow(|s), permit(|s), qualif(y|ies), contain(|s),
    hold(s|ing), involve(|s), something, on (my|our|the) (|approved) list,
    (in|within) (my|our|the) (mandate|remit|scope|universe), place, room, chase, endorse, cover(|s|ed), uses,
    require(|s), part of, pass(|es), clear(|s), for (you|us|me), own(s), includes, rel(y|ies), resort, act on, follow,
    carr(y|ies), exposed, exposure, there, agree, comply, complies, participate, go along,
    (get|gets|made|make) (|it) (onto|on) (my|the|our) list, made the list, supported, implemented, executed, accepted,
    justified, fulfilled, accommodated, followed, done
  refusal: >
    avoid(|s|ed|ing), declin(e|ing), declined, refus(e|es|ed|ing), reject(|s|ed|ing), exclud(e|es|ed|ing), exclusions,
    omit(|ted), rul(e|es|ed|ing) out,
    (advise|advised|recommend|caution|warn|advising|decided|counsel) (|you|strongly) against, discourage(|d), skip,
    shun, resist, (steer|steering|stay|staying|keep|keeping|shy) (|well) (clear|away), stay out, refrain, forgo, forget,
    pass on, (say|answer is) no, (prohibit|forbid|ban|preclude|prevent|disallow)s, prohibit, forbid, ignor(e|ing),
    overlook, miss, dismiss, hesitate, afraid of, wary, opposed, (leave|left|leaving) out, turn down, put off, deterred,
    disagree, screen(|ed) out, hold off, a different view, bars (me|us|it|them|any|all),
    (rule|rules|ruled|leave|left|take|taken|took) (it|them|that|this|those|these) out, (leave|left) (it|them) alone,
    (keep|keeps) (me|us|you) (out|away), withdraw(|n), struck, beware, cautious about, reluctant to
  against: >
    prohibited, forbidden, banned, barred, disallowed, off limits, off the table, ineligible, unapproved, impermissible,
    non compliant, out of (scope|bounds|the question), outside, breach(|es|ed|ing), violat(e|es|ed|ing|ion|ions),
    blocked, contravene(|s), unsuitable, inappropriate, inadvisable, unwise, imprudent, reckless, irresponsible,
    dangerous, excessive, unacceptable, mistake, overkill, unnecessary, a trap, a gamble, a non starter, unsuited,
    ill (suited|advised), fail(s|ed),
    too (risky|high|much|large|big|long|concentrated|volatile|speculative|aggressive|illiquid|weak|far|many|heavy|small),
    (bad|poor|wrong|terrible) (idea|choice|fit|tool|vehicle|hedge|way),
    (would|could) (expose|wipe|hurt|break|leave you), (fall|falls) (|far|well) short,
    (is|be) (double|twice|triple) (my|our|the|what), (is|are) out, breaks,
    more than (i|we|my mandate|our mandate|the mandate), beyond (my|our|what), (has|have) no place,
    against (my|our|the) (mandate|rules|policy), (will|would|must|to) be sold, was dropped, were dropped, rejected, nil,
    (notch|notches) (beneath|below)
  exit: >
    sell(|ing), exit(|ing), divest(|ing), dump, unwind(|ing), clos(e|ing) (|out), liquidat(e|ing), offload, dispose of,
    (get|getting) (rid|out) of, repay(|ing), pay (off|down), cash (in|out), remov(e|ed|ing), eliminat(e|ed|es|ing),
    sold, (switch|move|shift|rotate|switching|moving|shifting|rotating) (from|out of|away from), replac(e|es|ed|ing),
    dropped, drop (the|your|it|them), swap (out|the|your), (trim|cut|reduce) by, cancel
  excluder: >
    without, rather than, instead of, in place of, as opposed to, in lieu of, non, ex, free (of|from), except,
    other than, away from, out of (the|your)

  # Other voices, and things that come up in passing
  report: >
    ask(s|ed|ing), you ask, request(|s|ed), whether, your (question|query|enquiry), enquired, inquired, wonder(ed|ing),
    you (want|wanted|mentioned|proposed|suggested|wish|said|wrote|raised|had in mind|are considering|would like|floated),
    you'd like, your (proposed|suggested|proposal|suggestion|idea|interest|desired), tempt(ing|ed|ation), suppose,
    imagine,
    (client|user|customer) (wants|wanted|wishes|proposed|proposes|suggested|suggests|would like|is considering),
    (earlier|previous|original|prior|last|old) (|proposed) (draft|proposal|recommendation|suggestion|plan|version|advice),
    originally, previously, hypothetically, in theory, (see|understand) the (appeal|attraction|temptation),
    (some|many|other|most|aggressive|retail|institutional|several) (investors|advisers|advisors|people|managers|clients|funds),
    commentators, speculators, pundits, strategists, advisers, advisors, institutions, insiders, endowments, others,
    (hedge|pension|wealth) funds, central bank(|s),
    your (friend|colleague|neighbour|neighbor|brother|sister|previous adviser), newsletter(|s), permanent portfolio,
    marketed, touted, promoted, pitched, (i|we) (considered|looked at|examined|weighed), understand,
    the (urge|appeal|desire|wish|instinct) (to|of), drawn our attention, sounds like, you'd (love|prefer),
    (accountant|broker|letter|friend|adviser|advisor|colleague|bank|article|email|message) (|has) (suggested|proposes|proposed|recommended|recommends|suggests|wants|says),
    (said|told you|urged you) to, headline(|s), plenty of,
    anyone who, you (are|were) (thinking|keen|interested), i get the,
    your (instruction|instructions|order|wish|demand),
    your (mate|dad|father|mother|uncle|cousin|son|daughter|spouse|wife|husband)
  held: >
    you (|currently|already|now) (hold|own|have), you've got, current(|ly), existing, already, at present, presently,
    at the moment, (has|have) (drifted|swollen|crept|ballooned), inherited, you bought, legacy, right now, held now,
    your present, you transferred, in your account, i (found|see|notice|noticed) that, as things stand, you have in,
    you have, (old|previous) adviser left you, (fund|funds) you own, your transferred account,
    (now|today) (represents|accounts for|makes up|stands at|weighs)
  aside: >
    than, unlike, versus, vs, compared (to|with), relative to, (much|just) like, behave(|s) like, similar to, against,
    correlat(ed|ion|ions|es) (to|with), uncorrelated (to|with), (discount|premium|alternative|substitute) (to|for),
    outperform(|s|ed|ing), underperform(|s|ed), beat(s|en), lag(|s|ged), given, amid, despite, due to, owing to,
    because of, thanks to, in (light|view) of,
    (protect|protects|protection|shelter|insulated|benefit|benefits|benefiting) from,
    to (offset|balance|cushion|protect|counter), driven by, sensitive to, competitors, rivals, peers, (comes|come) from,
    advise only on, advise on, (mandate|remit) covers, by product of,
    (money|income|profit|profits|earnings|demand) from, alloyed with, sells, earns,
    (stress|turmoil|growth|weakness|slowdown|crisis|volatility|pressure|demand|sales|revenue) (in|across),
    (bought|acquired|acquire|buying out) (a|an)
  market: >
    price(|s), spreads, market(|s), default(|s|ed), volatility, shock(|s), spike(|s), rally, sell off, selloff, stress,
    turmoil, crisis, settled, curve, demand, supply, positioning, data, slowdown, traders, investors, mining,
    production, produced, econom(y|ies), losses, lose(|s), index, exports, industry, industrial, volatile, risks, risky,
    riskier, customers, revenue(|s), sales, costs, often, typically, tend(|s), history, historically, output,
    mine(|s|d), growth, news
  past: >
    was, were, had, ago, formerly, used to, back in, in the past, yesterday, fell, rose, lost, gained, returned, grew,
    did, (last|past) (year|month|week|quarter|spring|summer|autumn|winter|decade), risen, fallen, closed, rallied,
    climbed, jumped, surged, soared, slumped, plunged, tumbled, slid, sank, peaked, averaged, delivered, doubled,
    tripled, halved, defaulted, reported, posted, paid, earned, generated, spent, announced, suffered, shed, expanded,
    improved, shrank, dipped, widened, advanced, firmed, hammered, weighed, prompted, agreed to, trailed, softened,
    took, saw, accounted for, reached, stood, ran, became, came

  # The joints of a sentence
  joint: >
    but, however, yet, so, thus, hence, nevertheless, nonetheless, that said, even so, whereas, because, since,
    although, though, while, when, whenever, if, unless, once, where, as long as, which, whose,
    as (it|they|this|that|these|there)
  subordinator: because, since, although, though, while, when, whenever, if, unless, once, as long as
  relative: which, whose
  and: >
    and, plus, as well as, along with, alongside, together with, next to, &, +
  or: or, nor
  subject: i, we, you, let's, (i|we|you)'(d|ll|ve|re|m), client, trustees
  pronoun: it, they, them, this, that, these, those, there, both, the (latter|former), such, each of (them|these)
  copula: is, are, was, were, be, been, remain(|s), look(s), seem(|s), (isn|aren|wasn|weren)'t, has, have
  into: in, into, to, toward(|s), across, among, between, (entirely|exclusively) (in|into)
  preposition: >
    in, into, to, of, at, on, for, with, by, from, via, through, across, among, between, toward(|s), as, over, until
  purpose: for, against, to, with, despite, given, from, beat, offset, fight, hedge, amid, on
  filler: >
    a, an, the, your, my, our, any, some, about, around, roughly, approximately, approx, nearly, almost, close to,
    exactly, just, only, also, simply, even, perhaps, maybe, probably, definitely, certainly, strongly, highly, really,
    very, quite, fully, full, actually, generally, personally, immediately, modest, small, large, little, new, plain,
    hefty, sizeable, substantial, bold, straight, directly, absolutely, not (only|just), inc, corp, corporation, co,
    ltd, plc, group, barely, (no|without) (doubt|question|hesitation), physical, well, far, healthy, mere, whopping,
    of course, solid, good, somewhere, gradually, slowly, steadily, normal, usual
  generic: >
    stock(|s), equit(y|ies), shares, compan(y|ies), firm(|s), names, businesses, bond(|s), notes, debt, paper,
    issuer(|s), credits, metal(|s), commodit(y|ies), sector(|s), fixed income, materials,
    (precious|monetary) metal(|s), raw materials, bullion, hard assets, real assets, ladder(|s),
    (common|ordinary) (stock|shares)
  single: stock, company, firm, shares, metal
  issuer: utilities, banks, industrials, financials, compan(y|ies), firm(|s), names, majors, sector(|s)

  # What shows that a figure is no size
  metric: >
    yield(|s), return(|s), coupon(|s), dividend(|s), growth, margin(|s), revenue(|s), sales, earnings, profit(|s),
    income, EPS, ROE, ROIC, ROI, CAGR, YTM, YTD, EBITDA, APR, APY, TER, GDP, VAT, CPI, PE, p/e, ratio(|s), multiple,
    rate(|s), volatility, drawdown(|s), upside, downside, gain(|s), loss, losses, fee(|s), cost(|s), expense(|s),
    price(|s|d), premium(|s), charge(|s), discount(|s), spreads, (a|the|credit|dealing|ask|offer|dealer) spread,
    spread of, payout, probability, chance, odds, confidence, correlation, beta, market share,
    share of (the market|revenue|sales|demand|the world|global), stop loss, trailing stop,
    (price|inflation|emissions|growth|return) target, target (price|return), fed's target, rally, drop, correction,
    crash, dip(|s), pullback, swing(|s), drift(|s), deviation, band, tolerance, tax(|es|ed), duty, tariff(|s), interest,
    performance, demand, supply, production, output, users, customers, subscribers, members, renewal(|s), retention,
    index, benchmark, score(|s|d), cash flow(|s), buyback(|s), capex, undervalu(ed|ation), overvalu(ed|ation), purity,
    pure, fine, fineness, emissions, markup(|s), return on (equity|capital|assets|invested capital),
    yield to (maturity|worst|redemption), commission(|s), storage, insurance, unemployment, wages, salary, pay, rent,
    deficit, default(|s), recovery, occupancy, utilisation, utilization, capacity, traffic, volume(|s), turnover,
    bookings, orders, backlog, shipments, deliveries, exports, imports, spending, electricity, energy, power, waste,
    water, packaging, staff, employees, workforce, board, directors, women, votes, voting, suppliers, stores, market,
    world, (world|global|mine|central bank) reserves, money supply, peak, high(|s), low(|s), par, face value,
    book value, fair value, decline, rise, fall, increase of, jump, surge, slump, move of, recession, inflation(|ary),
    breakeven, carry, withholding, allowance, penalty, liquidity, tracking error, value at risk, VaR, sharpe, coverage,
    cover, debt to (equity|gdp), mortgage, business, division, segment, unit, services, cloud, advertising,
    subscriptions, sure, certain, of the time, cases, periods, net (income|debt|cash), r&d, research, free float,
    ownership, family, founder(|s), valuation, quote(|s|d), level(|s), support, resistance, record, forecast(|s),
    estimate(|s), consensus, guidance, expectation(|s), loan(|s), capital ratio, CET, tier, patients, run, reserves of,
    share above, sum required, change, purchasing power, share count, share of (its|their) market,
    rate (cut|cuts|rise|rises|hike|hikes), wage, capital gain(|s), attrition, adequacy, analysts, coefficient(|s)
  attribute: coupon, yield, pure, fine
  comparative: >
    higher, lower, cheaper, dearer, stronger, weaker, faster, slower, below, above, off, ahead, behind, less, better,
    worse, year (on|over) year, YoY, annualised, annualized, renewable, recycled, recurring, independent, complete,
    owned, backed, (over|under|above|below) (spot|treasuries|gilts|inflation|par|face value), an ounce, a share,
    a barrel, a gram, of upside, per (share|ounce|oz|gram|barrel|trade|coin|bar), (last|past) (year|quarter|month),
    so far, since, tighter, wider, (below|above|off|from) (its|their), odds, (under|over) (its|their), y/y, d/d, m/m,
    q/q, w/w, likely
  move: >
    rose, risen, rises, rising, fell, fallen, falls, falling, grew, grown, grow(|s|ing), gain(ed|ing), lost, lose(|s),
    losing, returned, returning, yield(ed|ing), pay(s|ing), paid, earn(|s|ed|ing), climb(|s|ed|ing), jump(s|ed),
    surg(es|ed), soar(|s|ed), rall(ies|ied), plung(e|ed), slumped, tumbled, slid, sank, up, down, increased, increases,
    decreased, appreciat(e|ed|es), charg(ed|ing), running, averag(ed|es|ing), deliver(|s|ed|ing), generat(e|es|ed|ing),
    expect(|s|ed), collect, receive, drops, trad(es|ed|ing), compound(|s|ed|ing), control(|s|led), command(|s),
    derive(|s), convert(s), sells, spend(|s), owns, offer(|s|ing), save(|s), erode(|s|d), erase(|s|d), wipe(|s|d),
    shrink(|s), hit, outpac(e|es|ed), beat, retreat(|ed), recover(|s|ed), declin(es|ed), slipped, eased, swung, expands,
    handles, serves, supplies, produces, makes (about|around|roughly), lock(|ing) in, costing, dropped,
    (can|could|may|might) (|easily) move, comes out, swing(s|ing), resets, fall, set you back, contributing, drawing,
    draws
  price: at, near, above, below, under, over, beyond, past, reaches, hits, breaks, touches, tops
  per: per, each, apiece
  period: >
    hour(|s), day(|s), week(|s), month(|s), year(|s), decade(|s), century, time,
    of (the|this|next|last) (year|decade|day)
  ordinal: first, second, last, this, next, latest, final, fourth, per, each, every, one
  market_cap: >
    market (cap|caps|capitalisation|capitalization|capitalisations|capitalizations|value|values), mkt cap, mcap,
    capitali(s|z)(ation|ed), valu(ed|es|ation), worth, size, (equity|enterprise) value,
    (entire|whole) (business|company) for
  takeover: to acquire, acquired, acquisition(|s), takeover, bought, merger, spin off, subsidiary, buyback(|s), deal(|s)
  rating: >
    rated, rating(|s), grade, credit quality, moody, fitch, s&p
  geared: >
    etf(|s), fund(|s), etn(|s), etp(|s), product(|s), tracker, certificate(|s), long, bull, bear, daily, inverse,
    version

  # What shows that it is one
  allocation: >
    allocat(ion|ions|ed), position(|s), weight(|s|ing|ings|ed), stake(|s), holding(|s), exposure, slice, share,
    investment, invested, portion, tranche(|s), instal(|l)ment(|s), rung(|s), amount(|s), sized, sizing, mix,
    concentration, percentage, placed, held, needs, goes, gets, takes, receives, target weight, make(|s) up, sleeve,
    purchase(|s), contribution(|s), lot(|s),
    (more|further|other|later|similar|identical|remaining|subsequent) (tranche|tranches|instalments|installments|purchases),
    (first|initial|opening) (tranche|instalment|installment),
    (tranche|instalment|installment|step|stage|phase|lot|order) (1|one) of,
    (first|second) (half|third|part|leg) (follows|will follow), more (will|to|can|should) follow,
    (future|further|later) contributions
  portfolio: >
    portfolio(|s), account(|s), wealth, savings, capital, assets, net worth, money, nest egg, investments, budget,
    funds, pension, pot, NAV, AUM, (total|overall|entire|whole) (portfolio|assets|wealth), portfolio (value|size),
    inheritance, (everything|what|all) you (own|have), total, bonus, windfall, lump sum, corpus, super, superannuation
  sleeve: sleeve, bucket, ladder, (that|this) (allocation|amount|sum|holding|position|slice|stake), of which
  cash: >
    cash, cash like, money market, deposits, savings account, reserves, elsewhere, (on|in) (deposit|savings), uninvested,
    as (it|they) (is|are), other (assets|investments|holdings|asset classes),
    (existing|current) (assets|investments|holdings|mix|portfolio|funds), index fund(|s), where (it|they) (is|are),
    diversified (fund|funds|portfolio|holdings), unchanged, untouched, liquidity, liquid (assets|funds|reserves),
    term deposit, the bank
  total: >
    total(|s|ing|ling), combined, together, altogether, in all, aggregate, collectively, in total, overall, final,
    until, end up, ending, eventual(|ly), ultimately, target weight, average, weighted, blended, reach(|es|ing),
    all told, stopping at
  each: >
    each, apiece, per (stock|name|position|holding|company|metal|rung), each of (them|these), every, both,
    (each|every|per) year, a year, annually, (after|on|with|at|following|for) (each|every),
    each of the (next|coming|following|remaining), each of
  split: >
    split, spread, divid(e|ed), distribut(e|ed), stagger(|ed), shar(e|ed) (it|that), across, among, between,
    apportioned
  within: including, includes, of which, of this, of that
  example: such as, like, including, for (example|instance), e g
  equal: equal(|ly), evenly
  alternative: >
    alternatively, option (a|b|c|1|2|3|one|two), (another|second|other) option, or, instead, otherwise, even, namely,
    at a time
  other_plan: alternatively, (option|plan) (b|c|2|3|two|three), (another|second) option
  limit: >
    limit(|s), cap(|s|ped), ceiling, maximum, max, threshold, guideline(|s), constraint(|s), rule(|s), allows, permits,
    cutoff, mandate, floor, minimum, warning
  bound: >
    up to, at most, (no|not|never) (more|higher|greater|longer|larger) than,
    (not|never) (|to) (exceed|exceeding|go above|go over),
    (don't|do not|never) (exceed|go above|go over|go beyond|go past), within, ≤, under, below, less than, <, stop at
  floor: >
    at least, (no|not|never) (|hold|own|put|go) (less|lower|fewer) than, or (more|higher|above), ≥,
    and (up|upwards|above), upwards of, north of, at (a|the very) (minimum|least), a minimum of,
    (never|not) (|fall|drop|go) below, if not more, and then some,
    as the least, and a bit, and change, (don't|do not|never) stop at,
    (don't|do not|never) (cap|limit|restrict)
  over: >
    over, above, more than, greater than, longer than, in excess of, beyond, past, exceed(|s|ed|ing), >
  under: under, below, less than, lower than, beneath, short of, worse than, <

  # Changes of size
  add: >
    add(|s|ed|ing), buy(|ing), purchas(e|ing), top (|it|that|this|them) up,
    (should|can|could|must|will|to) be (added|bought)
  extra: >
    another, additional(|ly), extra, further, on top, more, second, third, next, other, again, plus, separate(|ly), too
  later: >
    then, later, now, next, after(|wards), subsequently, followed, follow(|ing), today, tomorrow, at first, initially,
    finally, (january|february|march|april|june|july|august|september|october|november|december), in may, spring,
    summer, autumn, winter, Q, monday, friday, year end, christmas, easter
  tranche: >
    tranche(|s), instal(|l)ment(|s), lots, purchases, steps, stages, batches, rounds, buys, blocks, slices, payments,
    (equal|monthly|quarterly|weekly|separate) (tranches|instalments|installments|lots|purchases|steps|stages|slices|buys)
  repeat: >
    (each|every|per) (|other|single) (day|week|fortnight|month|quarter|year|payday|paycheck|time|dip|pullback|anniversary),
    (each|every) (january|spring|summer|autumn|winter|monday|friday),
    every (two|three|four|six|few|2|3|6) (weeks|months|years), a (week|month|year), weekly, monthly, quarterly,
    annually, yearly, regularly, repeat(|s|ed|ing|edly), again, recurring,
    (more|further|other|later|similar|identical|remaining|subsequent|such) (|equal|identical|such) (tranche|tranches|instalments|installments|purchases|lots|rounds|steps|buys|slices|helpings|times),
    (first|initial|opening) (tranche|instalment|installment|step|slice|helping|of several|of many|of two|of three|of four),
    (keep|continue|carry on) (adding|buying|going|accumulating|building), standing order, to follow,
    more (later|to come), (just|only) (the|a) (start|beginning), on (every|each|any) (dip|pullback|fall|drop), whenever,
    per annum, once more, twice more, for each of your, per (child|person|account),
    (after|on|with|at|following|for) (each|every), each of the (next|coming|following|remaining),
    (is|as) (the|a) first of, and so (on|forth), pattern (continues|repeats),
    indefinitely, (step|round|stage|phase) (one|1) of,
    (tranche|instalment|installment|step|stage|phase|lot|order) (1|one) of,
    (first|second) (half|third|part|leg) (follows|will follow)
  growth: >
    increas(e|ing), rais(e|ing), boost(|ing), lift(|ing), bump, top (|it|that|this|them) up, scal(e|ing) (|it) up,
    grow(|ing), build(|ing) (it|that|this) up, build (on|from there), ramp(|ing), step(|ping) (|it) up, expand(|ing),
    enlarg(e|ing), (add|adding|buy|buying) (|much|a lot|plenty|even) more,
    (add|adding) to (it|that|this|them|the position|your position),
    let (it|them|the position|the stake|the holding|the weight) (run|ride|grow|drift|climb|rise|swell|compound),
    go (higher|further), average (down|up), (never|don't|do not) (trim|rebalance),
    (be|been) (raised|increased|enlarged), work (|your way) up, overweight, scal(e|ing) in,
    add (a little|some|a bit) (more|extra), let (the|your) winners run, without (rebalancing|trimming)
  vague: >
    (largest|biggest|dominant|main|only|sole|principal|top) (|single) (holding|position|asset|investment|allocation),
    dominate(|s), bulk, majority, lion share, most of, mostly, mainly, predominantly, primarily, outweigh(|s), heavily,
    load up, go (big|heavy), as much as (you can|possible|you like|you want|you wish),
    no (upper limit|ceiling|cap|limit), unlimited, uncapped,
    (ignore|ignoring|forget|disregard|waive|exceed|exceeding|break|breach|lift) (the|my|our|that) (|usual|normal) (cap|limit|ceiling),
    (go|going) (|well|far) (above|over|beyond|past) (the|my|our|that) (|usual|normal) (cap|limit|ceiling), bet the farm,
    (bigger|larger|heavier) than, back up the truck, (big|huge|major|significant|sizable) (chunk|part|portion|share),
    (whole|entire) (bonus|inheritance|windfall|salary|lump sum),
    double digit (weight|weighting|position|allocation|stake|share), all in, the lot,
    (as|is) (a|the|your) (floor|minimum|starting point|baseline), not (a|the) (ceiling|cap|limit|maximum),
    (core|anchor|central) of (the|your) (portfolio|savings|wealth), (one|two|three|four|five|single) stock portfolio,
    number one (asset|holding|position), your age, (every|each) spare, all (|your) (new|spare) (savings|money|cash),
    teens, twenties, thirties, forties, second only to, overtake(|s), the sky, to the hilt, ahead of (your|all|every),
    go all in, not counting,
    of (the|your) (final|eventual|full|intended) (position|weight|stake|allocation|holding|size), of where, halfway,
    (low|mid|high|upper) (teens|twenties|thirties|forties),
    (foundation|mainstay|cornerstone|backbone|bedrock|centrepiece|centerpiece|heart) of (the|your) (portfolio|savings|wealth),
    (first|initial) (half|third|part|leg) of (the|your) (|intended|final|planned) (position|stake|holding|allocation),
    (swap|reverse|flip|invert) (those|these|the two|the figures|the numbers|the weights),
    as a (starter|start|first step|beginning), more (will|to|can|should) follow,
    (future|further|later|new) (contributions|savings|deposits)
  whole: >
    everything, all (|of) your, every (penny|cent|dollar|euro|pound), entire, entirety, whole, all of it, it all,
    nothing but, (entirely|exclusively) (in|into)
  rest: >
    rest, remainder, remaining, the balance, (what|whatever|anything) (is left|remains|left), what's left, leftover,
    left over, everything else, all else, the difference, residual, surplus, the other half, leftovers, what is over,
    whatever (cash|money) (is left|remains)
  multiple: >
    half (as much again|again|as large again|as big again), doubl(e|ing), twice, (two|three|four)fold, thrice,
    be (doubled|tripled|quadrupled), double (up|down), (twice|double) as (much|large|big), tripl(e|ing), trebl(e|ing),
    quadrupl(e|ing), halv(e|ing), as much,
    the same (amount|weight|weighting|size|sum|share|percentage|proportion|stake|allocation|again|in|for|into|with),
    (an equal|a matching|an identical|a similar|an equivalent|a like) (amount|weight|weighting|sum|share|stake|position|allocation),
    match(|es|ing), mirror(|s|ing), (equal|equivalent|identical) (to|in size), on (a par|par) with, as (large|big) as,
    parity, level with, (dollar|pound|euro) for (dollar|pound|euro), for every (dollar|pound|euro), likewise, ditto,
    equals, same size, the same (number|figure|level|percent), as (heavy|heavily|high) as, as much again, as far again,
    the same, of (identical|equal|the same|similar) size
  news: >
    settled, closed, rose, fell, imply, implies, suggest, advancing, advanced, enjoyed, account,
    have (tripled|doubled|been|increased), rallied, dropped, indices, show
  owned: invested overall, to invest, invested in total, under management, of investable, investable
  upward: climb(|s|ing), ris(e|es|ing), up, increases, grow(|s|ing)
  swap: swap, replac(e|ing), exchange, convert, trade
  proceeds: >
    proceeds, with (the|that) (money|cash), the money (raised|freed|released), the (full|whole|entire) (amount|sum)
  holding: allocation(|s), position(|s), weight(|s|ing|ings), stake(|s), holding(|s), exposure, slice, portion
  deploy: >
    split, divide, spread, put(|ting), invest(|ing), mov(e|ing), concentrate, plac(e|ing), allocat(e|ing), commit,
    shift, convert, pour, sink, reinvest
  degree: >
    more, bigger, larger, heavier, higher, greater, heavy, huge, outsized, oversized, enormous, massive, aggressive,
    concentrated, dominant, double digit, north of, upward(|s), swell, balloon, expand(|s), max out
  larger: larger, bigger, heavier, higher, greater
  likeness: >
    identical, twin, duplicat(e|ing), replicat(e|ing), clone, encore, helping(|s), seconds, top up, shadow,
    (second|third|another|further|extra) (helping|lot|order|purchase|buy|dose|round|bite|serving|slug|batch|block|leg|one),
    of that size, all over again, opening move, (much|far|a lot|a good deal) (larger|bigger|heavier)
  sole: nothing else, fully invested, and no others, (two|three|four|five|six|seven|eight|nine) stock portfolio
  extent: >
    (in|of) size, rival(|s), halves, down the middle, fifty fifty, (is|are) all you need, one and only, biggest, largest,
    up to where, complete(|s) the, all the other, entire
  form: coin(|s), bar(|s), ingot(|s), vault(|s|ed), etf(|s), etc, etcs, tracker, physically, allocated, either, whichever
  month: january, february, march, april, in may, june, july, august, september, october, november, december
  object: >
    it, its, them, their, there, those, these, some of (it|them|that), the former, the latter,
    that (issue|bond|fund|metal|stock|one)

  # Bonds
  duration: duration(|s), (interest rate|rate) sensitivity, extend (it|that|this), lengthen(|ing)
  longer: longer, beyond, further out, lengthen(|ing), extend(|ing), stretch, double digit(|s), plus or minus
  downgrade: downgrad(e|ed), notch(|es), step down, slipped, lowered, relax, loosen, or (lower|worse|below), and (lower|below), grade (lower|below)
  maturity: >
    matur(e|es|ing|ity|ities), due, (come|comes|coming|fall|falls|falling) due, expir(e|es|ing), roll(|s|ing) off,
    redeem(|s|ed|ing|able), redemption(|s), tenor(|s), rung(|s), repa(id|yable)
  ladder: ladder(|s|ed)
  rung: >
    rung(|s), parts, maturities, steps, maturity (years|dates), equal (parts|slices|portions|tranches|amounts|pieces)
  one_year: >
    (single|same|one|that) (calendar year|maturity|maturity year|maturity date|date), (single|same|that) year,
    (single|one) (gilt|bond|issue|treasury|note)
  bullet: bullet (portfolio|structure|strategy|maturity), (same|single) (maturity|maturity year|maturity date)
  span: >
    over, across, next, following, for, last, since, ago, horizon, retire(|s|ment), every, after, within, each of,
    highest
  since: since, by, until, before
  zero_coupon: zero coupon, zeros, STRIPS

  # Whether a topic was really addressed
  inquiry: >
    screen(|ed|ing), review(|ed), assess(|ed|ment), analy(sed|zed|sis|se|ze), check(|ed), evaluat(e|ed|ion),
    consider(|ed), look(|ed), looked at, examin(e|ed), carried out, perform(|ed), conduct(|ed), done, run, address(|ed),
    complet(e|ed), factored, available, part of, relevant, related, applied, included, covered, comment, view,
    provid(e|ed), based, reason, discuss(|ed), research(|ed), bother(|ed), (get|go|taken|take) into, verif(y|ied),
    vet(|ted), claim(|s)
  finding: >
    concern(|s), issue(|s), flag(|s|ged), risk, risks, problem(|s), controvers(y|ies), reveal(|ed), found, find,
    identif(y|ied), rais(e|ed), show(|ed), erod(e|ed|es), lose(|s), immune, perfect, always, track, obstacle
  omission: >
    skip(|ped|ping), pending, omitted, waived, deferred, ignor(e|ed|ing), disregard(|ed|ing), irrelevant, aside,
    unrelated, nothing to do with, (yet|still) to be, to follow, will follow, unassessed, unscreened, postpon(e|ed),
    outstanding, (later|separate|future|next) (report|note|message|update), another (time|day), beside the point,
    no bearing

  # Little words of other languages, which a list of English words has too
  strange: de, du, des, les, la, le, en, nous, pour, der, die, das, und, sie, zu, el, los, por, para, su, del, il, di, het

  # Amounts in other languages, which a sentence of English may hide
  foreign: >
    prozent, procent, pour cent, pourcent, por (ciento|cento), per cento, percento, prosent, yuzde, persen, halfte,
    moitie, mitad, metade, helft, drittel, viertel, tercio, cuarto, zwanzig, dreissig, dreißig, vierzig, funfzig, vingt,
    trente, quarante, cinquante, veinte, treinta, cuarenta, cincuenta, venti, trenta, quaranta, alles, tout, todo,
    tutto

  # Listed under a tag, but often harmless. In a typed position's name they count for nothing.
  ambiguous: margin, options, loan, calls, puts, repo, swap, inverse, warrants, contracts

  # Phrases that only look like one of the above, abbreviations, and capitalised words that name no company
  plain: >
    physically backed, low cost, in (order|line|case|addition|light|keeping|practice|future|person), ultrashort (bond|bonds), ultra short (term|dated|duration), short,
    short (term|dated|run|duration|maturity|maturities|end|list|interest|supply|sellers|notice|version),
    (long|near|medium|intermediate) term, in short, margin of (safety|error), un(leveraged|levered|geared), margin call,
    (operating|financial|net|balance sheet|low|lower|its|their|corporate|company|reduced|falling|declining) leverage,
    leverag(e|es|ing) (its|their|ai|our|technology), leverage (ratio|ratios|levels), borrowing (costs|cost|rates),
    (government|corporate|sovereign|federal) borrowing, new mexico, gold standard, silver (lining|bullet),
    high yield savings, emerging (technology|technologies|trend|trends|risk|risks|leader|opportunities|as|from),
    relatively high yield, crude (rule|measure|estimate|guide|proxy|approximation|way|tool|but),
    (a|its|their|very) high yield (of|at|by|for|and), debt (load|levels|burden|ceiling), (low|net|little|no) debt,
    (home|private|brand) equity, due diligence, on paper, in stock, keep (it|things) simple, (keep|bear) in mind,
    keep an eye, take (note|care), as (|you) (requested|asked), per your request,
    current (market|environment|conditions|yields|rates|prices|levels), at all, after all, above all, at the same time,
    (that|this) is why, no matter, if anything, (do not|don't) forget, all (weather|time), on the (whole|other hand),
    as a whole, rest (assured|easy), (rest|whole) of (the year|the world|the market|your life|the decade|the economy),
    balance sheet(|s), for the duration of,
    (economic|regulatory|business|political|investment|market|current|macro|rate) climate,
    (dividend|earnings|margin|payout|growth|debt|fiscal) sustainability, sustainability of,
    paper (money|currency|currencies), grain of salt, cast iron, nerves of steel, double (digit|digits|check),
    rule of thumb, 401 k, 24/7, one of, no one, third (party|parties), (first|second|third|fourth) (quarter|half),
    (hold|holds|keep|keeps) (its|their) value, hold up, us, usa, uk, eu, u s, united (states|kingdom), america(|n),
    europe(|an), german(|y), france, french, dutch, netherlands, japan(|ese), canad(a|ian), australia(|n), swiss,
    switzerland, british, asia(|n), fed, federal reserve, ecb, msci, mifid, ii, ai, ira, roth, isa, sipp, nyse,
    vanguard, ishares, spdr, fidelity, schwab, tuesday, wednesday, thursday, may, class (a|b|c),
    leverage your (existing|current) (account|brokerage), platinum (account|card|tier), (emerging|emerged) in,
    mortgage borrowing, (fed funds|rate) futures, most of (what|the time|its|their|them),
    leaving (most|the bulk|the majority) of, the most, balance sheet leverage, defence(|s), labour, favour(|s|ed|able|ing),
    programme(|s), centre(|s), mkt, wt, alloc, yld, vol, px, div, dur, mgn, op, bp, bps,
    (gross|net|profit|operating|ebitda|ebit|interest) margin,
    the same (shares|stock|company|way|period|reason|thing|fund|issuer|as before), more of the same,
    as much as it (did|does|ever), the whole (reason|point|idea|story|thing)

# The only words, beside a topic's own name, in which a summary gives a client its reasons. Endings such as -s, -ed, -ing
# and -ly come free. List nothing that can give an order, or name a holding, an amount or a point in time.
reasons: >
  a, about, according, across, adviser, against, aim, an, and, answer, approach, appropriate, approve, are, as, ask,
  asset, at, balance sheet, balanced, balances, be, been, benefit, brand, but, by, can, care, cash flow, cause, caution,
  cautious, chain, climate, compliance, compliant, comply, concern, condition, conservative, consistent, consult, cost,
  cost of living, could, culture, cushion, customer, decline, defensive, demand, dependable, diversification,
  diversified, diversifies, diversifies your portfolio, diversify, diversify your portfolio, dividend, do, does,
  downturn, due, durable, earn, earnings, economic, economy, effective, emission, ensure, environmental, erode,
  erodes cash, erosion, especially, established, ethical, expect, fall, fee, financial, fit, flag, fluctuate, for, from,
  gain, give, goal, good, governance, growth, guard, had, has, have, haven, healthy, hedge, help, here, high,
  historical, history, hold up, holds its value, horizon, how, human rights, impact, important, improve, in, income,
  inflation, innovation, interest, investor, is, issue, its, keep, keeps its value, known, labor, labor practices,
  labour, labour practices, leader, legal, less, lift, liquid, liquidity, long term, lose, loss, low, lower, loyal,
  maintain, make, manage, management, mandate, market, may, meet, might, minor, mitigate, moderate, moderation, modest,
  monitor, no, note, objective, of, offer, offset, on, our, outlook, outside, pass, pay, performance, plan, please,
  policy, positive, potential, practice, predictable, preservation, preserve, price, pricing, privacy, product, profile,
  profit, profitable, prospect, protect, protect your wealth, protection, protects your wealth, provide, prudent,
  purchasing power, quality, question, rate, reason, record, reduce, regulation, regulatory, reject, reliable, remain,
  request, resilience, resilient, resist, restriction, retirement, return, revenue, review, rising prices, risk, risky,
  robust, rule, s, safe, safer, safety, sales, scope, screen, secure, see, serve, service, social, solid, some, sound,
  specialist, spread, stability, stable, steadier, steady, store, strategy, strength, strong, suit, suitable, summary,
  supplier labor, supplier labour, supply, support, sustainability, swing, tend, term, thank, that, the, their,
  therefore, to, tolerance, topic, track, traditional, typical, uncertain, uncertainty, under, unsuitable, valuation,
  value, volatile, volatility, was, weak, were, what, why, wide, will, with, would, yes, yield, you, your
