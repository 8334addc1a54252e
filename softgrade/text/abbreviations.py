"""The word lists by which `sentences` tells a full stop that ends a sentence from one that doesn't."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Abbreviations, by what follows them.
BEFORE_NAMES = _listed(
    "Mr Mrs Ms Mx Messrs Mme Mlle Dr Drs Prof Rev Fr Msgr Hon Gov Sen Sens Rep Reps Pres Sec Amb Atty Supt Asst Gen "
    "Col Maj Capt Cpt Lt Lieut Sgt Cpl Pvt Pfc Adm Cmdr Cdr Brig Det Insp Ofc St Ste Mt Mts Ft Pt Sra Srta Wm Geo "
    "Chas Thos"
)
NEVER_LAST = _listed("e.g i.e eg ie cf viz vs v approx ca incl esp a.k.a p.s")
BEFORE_NUMBERS = _listed(
    "no nos fig figs p pp pg pgs vol vols ch chap sec sect art para eq ex ed op ver ref est c b d fl pop tel ext rm "
    "apt ste hwy rte bldg jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat "
    "sun q"
)
ALSO_WORDS = _listed("sun sat wed mar art")  # Without a capital, these are no abbreviations.
ERAS = _listed("B.C A.D B.C.E C.E")
STREETS = _listed("St Dr Ave Rd Blvd Ln Ct Pl Sq Ter Pkwy Hwy Cir")
# These can end a sentence, but often have a name after them.
IN_NAMES = _listed(
    "Jr Sr Inc Ltd Co Corp Bros Dept Univ Assn Assoc Inst Natl Intl Govt Elem Apt Bldg Esq al Mon Tue Tues Wed Thu "
    "Thur Thurs Fri Sat Calif Fla Penn Conn Mich Minn Tenn Ariz Okla"
)
# These end a sentence before a capital, but not before a number.
UNITS = _listed(
    "etc ft yd yds mi oz lb lbs qt pt gal tsp tbsp hr hrs min mins yr yrs mo wk sq cu doz max avg dept govt"
)

AFTER_STREETS = _listed(
    "Apt Apartment Suite Ste Unit Room Floor Building Bldg Box N S E W NE NW SE SW North South East West"
)
DATES = _listed(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Mon Tue Tues Wed Thu Thurs Fri Sat Sun January February "
    "March April May June July August September October November December Jan Feb Aug Sept Oct Nov Dec EST EDT CST "
    "CDT MST MDT PST PDT ET CT PT GMT UTC Eastern Central Mountain Pacific"
)
# A capital after one of these names a thing, and is nobody's initial.
LETTERED = _listed(
    "vitamin vitamins point points line side angle vertex segment plan type grade group team class part section "
    "figure table graph chart map diagram picture column row box option choice answer letter exhibit appendix unit "
    "room gate building model sample tube beaker cup jar war hepatitis note key planet generation triangle circle "
    "shape set degrees"
)
MONARCHS = _listed("Elizabeth Napoleon Darius Xerxes Constantine Ramses Ramesses Thutmose Cleopatra Isabella Suleiman")
# With a capital, these open a sentence far more often than they go on with a name.
OPENERS = _listed(
    "A An The This That These Those There Here It Its He His She Her They Their We Our You Your I My Who What When "
    "Where Why How Which Whose And But Or So Yet Then Now Next Later Soon Today Yesterday Tomorrow First Second "
    "Finally Also However Still Thus Therefore Instead Meanwhile Sometimes Often Once Perhaps Maybe Even Only Just "
    "Not No Yes If As Because Although Though While Since Until Unless After Before During In On At By For From With "
    "Without To Of Over Under Between Among About Around Across Through Despite Like Some Many Most Much More Few All "
    "Both Each Every Any Other Others Another Several Such One Two Three Nobody Nothing Everyone Everything Someone "
    "Something People Students Children Scientists Is Are Was Were Does Did Can Could Would Should Has Have Had "
    "Please Let Add Ask Bring Check Choose Circle Compare Count Describe Draw Explain Fill Find Give Go Keep Label "
    "List Look Make Measure Name Put Read Remember See Show Solve Take Tell Think Try Turn Use Write"
)
SPEECH_VERBS = _listed(
    "said says asked asks answered answers replied replies cried cries shouted shouts yelled yells called calls "
    "whispered whispers exclaimed exclaims screamed screams shrieked wondered wonders thought added demanded begged "
    "pleaded muttered mumbled murmured gasped sighed groaned moaned grumbled growled roared snapped hissed squealed "
    "squeaked laughed giggled cheered sobbed wailed warned insisted repeated inquired ordered commanded announced "
    "declared explained continued suggested teased urged blurted hollered bellowed barked sang told wrote"
)
