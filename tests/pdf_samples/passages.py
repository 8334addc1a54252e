"""The text of the sample PDFs. It is model-written, and its people and places are invented.

A passage is a list of (kind, content). Text may hold marks such as <b>bold</b>: see MARK.
"""

import re

# Bold, italic, raised, lowered, a fraction, a footnote, an answer in white, and a line to write on.
MARK = re.compile(r"<(b|i|sup|sub|frac|note|white|blank)>(.*?)</\1>")

RIVER = [
    ("title", "How a River Builds Land"),
    (
        "text",
        "A river is never only water. It carries sand, clay and fragments of rock that rain has loosened from "
        "the surrounding mountains. Geologists call this load <b>sediment</b>, and they measure it by filtering "
        "samples collected at different depths. During a flood, the concentration of sediment can be fifty times "
        "greater than it is in an ordinary week.",
    ),
    (
        "text",
        "The fastest water flows along the outside of every bend, where it undercuts the bank. On the inside, "
        "the current is sufficiently slow for sand to settle. Over many generations the bend grows into a well-known "
        "horseshoe shape. Eventually a flood finds a shortcut across the neck, and the abandoned loop becomes a lake.",
    ),
    ("heading", "Where the Current Slows"),
    (
        "text",
        "When a river reaches the sea, it spreads out and loses nearly all of its speed. The heaviest grains "
        "drop first, while the finest particles drift for several kilometers.<note>Some clay stays afloat for more "
        "than a month.</note> Layer after layer accumulates until the new ground stands above the tide. Salt-loving "
        "grasses take root, and their stems trap still more mud. The result is a <i>delta</i>, named after a "
        "triangular Greek letter.",
    ),
    ("picture", "Figure 1: A delta seen from above."),
    (
        "text",
        "Farmers have always valued such land because each flood delivers fresh nourishment to the fields. "
        "However, living there requires constant preparation. Families build their houses on platforms, store their "
        "grain in waterproof containers, and keep a flat-bottomed boat beside the door. Dr. Amélie Muñoz, who studied "
        "the villages for twenty-five years, found that children could read the water before they could read a book.",
    ),
    ("heading", "Three Kinds of Load"),
    ("text", "Scientists sort what a river carries by the way in which it travels:"),
    (
        "bullets",
        [
            "Dissolved minerals are invisible, and they travel as quickly as the water itself does, all the "
            "way from the mountains to the ocean.",
            "Suspended mud makes the water brown.",
            "Pebbles roll and bounce along the bottom.",
        ],
    ),
    (
        "table",
        [
            ["River", "Length in km", "Main load"],
            ["Tarn", "412", "fine clay"],
            ["Oster", "96", "gravel"],
            ["Vell", "", "coarse sand"],
            ["Little Ash", "1,250", "silt"],
        ],
    ),
    (
        "text",
        "Dams interrupt this transportation. The water behind a dam is almost motionless, so the sediment "
        "sinks to the floor of the reservoir instead of continuing downstream. Without its yearly delivery, the delta "
        "begins to shrink. Waves nibble at the shoreline, and salt water creeps into the wells. Engineers are now "
        "experimenting with low gates that flush the trapped material through the dam in spring.",
    ),
    (
        "text",
        "Nobody expects a quick solution. A delta that took 6,000 years to develop cannot be rebuilt in a "
        "decade. Nevertheless, the first measurements are encouraging. At one station the marsh rose by 3.5 "
        "centimeters in a single season, which was enough to keep pace with the sea. The birds noticed the "
        "improvement before the instruments did, and the population of herons doubled within four years.",
    ),
    ("heading", "Watching from Space"),
    (
        "text",
        "Satellites photograph every large delta several times a month. By comparing the photographs, "
        "researchers can identify which islands are growing and which are disappearing. The information is given to "
        "local governments without charge. A long-term record matters, because one stormy winter can hide a slow "
        "recovery. Students can examine the same pictures, and some have discovered sandbars that appear on no "
        "official map.",
    ),
]

KEEPER = [
    ("title", "The Keeper of Gull Rock"),
    (
        "text",
        "For thirty-one years, Zoë Lindqvist climbed the same hundred steps every evening. She polished the "
        "magnificent lens, trimmed the wick, and wrote the condition of the weather in a leather-bound book. The "
        "fishermen of the neighboring islands had never seen her face, yet they trusted her completely. Her brother, "
        "who kept a café on the mainland, considered the arrangement perfectly ridiculous.",
    ),
    (
        "text",
        "One afternoon in November, the supply boat brought an official letter. The government had decided to "
        "install an automatic lamp, and her employment would finish at the end of the winter. She read the "
        "announcement twice. Then she folded it carefully and used it to steady the kitchen table.",
    ),
    (
        "lines",
        [
            "“Will you go?” asked the boatman.",
            "“I suppose I must.”",
            "“And what will you do on land?”",
            "“Sleep at night, for a change.”",
        ],
    ),
    ("heading", "The Storm"),
    (
        "text",
        "The engineers arrived in February with their equipment packed in fourteen wooden crates. They were "
        "cheerful, efficient and dreadfully seasick. On their second night the barometer fell further than she had "
        "ever seen it fall. Waves struck the foundation with such violence that the spoons rattled in the drawer, and "
        "shortly after midnight the new generator coughed and stopped. Nobody could find the instructions in the "
        "darkness.",
    ),
    (
        "text",
        "She did not say anything. She simply lit the old lamp and turned the lens by hand, counting the "
        "seconds with a rhyme that her great-grandmother had taught her:",
    ),
    (
        "poem",
        [
            "Turn the light and turn it slow,",
            "over the rocks where the cold tides go,",
            "Once for the net and once for the oar",
            "And once for the child who waits on shore.",
        ],
    ),
    (
        "text",
        "By morning her shoulders ached terribly, but eleven boats were safely in the harbor. The youngest "
        "engineer made breakfast without being asked. His report to the department was unusually short.<note>It is "
        "still displayed in the harbor museum.</note> It recommended that the automatic lamp should have a "
        "companion, and that the companion should be paid.",
    ),
    ("heading", "A Scene to Read Aloud"),
    (
        "lines",
        [
            "KEEPER: Hold the lantern higher, please.",
            "ENGINEER: I have studied electricity for seven years, "
            "and I have never been so frightened of the dark as I am at this particular moment.",
            "KEEPER: Then count with me.",
            "ENGINEER: How long must we continue?",
            "KEEPER: Until the sun takes over.",
        ],
    ),
    (
        "text",
        "Visitors to the island often ask whether the story is true. The guide answers by showing them the "
        "handle, which is worn as smooth as a pebble. Afterwards they climb to the balcony and look across the water "
        "toward the distant rooftops. Most of them are surprisingly quiet on the journey home.",
    ),
]

WORKSHEET = [
    ("title", "Measuring Matter"),
    ("text", "Name: <blank></blank> Date: <blank></blank>"),
    (
        "text",
        "Everything around you is made of particles that are much too small to see. A single drop of "
        "H<sub>2</sub>O contains more of them than there are people on Earth. One liter holds 10<sup>3</sup> "
        "milliliters, and a cube with sides of 2 cm has a volume of 8 cm<sup>3</sup>. In this investigation you will "
        "compare the <b>density</b> of three different liquids.",
    ),
    ("heading", "What to Do"),
    (
        "numbers",
        (
            1,
            [
                "Pour <frac>1/2</frac> cup of water into the tall glass.",
                "Add <frac>3/4</frac> cup of oil, "
                "tilting the glass so that the oil slides gently down the side without making any bubbles.",
                "Wait for 5 minutes.",
            ],
        ),
    ),
    (
        "table",
        [
            ["Liquid", "Mass in grams", "Floats on water"],
            ["Oil", "92", "yes"],
            ["Syrup", "137", "no"],
            ["Milk", "103", ""],
        ],
    ),
    ("heading", "Questions"),
    (
        "numbers",
        (
            7,
            [
                "The liquid at the top is <blank></blank> because it is the least dense.",
                "Which gas is written as CO<sub>2</sub>? <white>Carbon dioxide is the secret answer.</white>",
                "A classmate claims that heavier objects always sink. Describe an experiment that would test the "
                "claim, and explain which measurements you would need to record.",
                "What is 5<sup>2</sup> divided by 5?",
            ],
        ),
    ),
    (
        "text",
        "Wash the glass with warm, soapy water when you have finished. <i>Never taste anything in the "
        "laboratory.</i> Return the equipment to the shelf, and check your calculations with a partner before you "
        "hand in this sheet.",
    ),
]

BEES = [
    ("title", "The Arithmetic of a Beehive: What Fifty Thousand Insects Can Teach Us About Sharing Work"),
    (
        "text",
        "Every summer morning, before the dew has dried, a few hundred scouts leave the hive in search of "
        "flowers. They may fly 4–6 kilometers—an enormous distance for so small an animal—and return with nothing but "
        "a smell. Professor Ingrid Østby and her colleague J. R. Okafor followed them through the orchards of "
        "Provence in 2019. Their findings, which filled 240 pages, surprised even experienced beekeepers.",
    ),
    ("box", "A worker bee lives for about six weeks in summer. In that time she makes less than a teaspoon of honey."),
    (
        "text",
        "A successful scout performs a figure-of-eight dance on the vertical face of the comb. The angle of her "
        "run shows the direction of the food, and its duration shows the distance. Other workers crowd around her in "
        "the darkness, feeling the vibrations with their antennae. Within minutes they are airborne. Remarkably, they "
        "correct for the movement of the sun, which shifts by 15° every hour, although they cannot see it from "
        "inside.<note>The correction is learned, and young bees get it wrong.</note>",
    ),
    ("heading", "Why Hexagons?"),
    (
        "text",
        "Wax is expensive: a colony burns 8 kg of honey to make 1 kg of it. Of all the shapes that cover a "
        "surface without gaps, the hexagon needs the least wall. Each cell has a floor of roughly 25 mm<sup>2</sup>, "
        "and about <frac>2/3</frac> of the cells hold food. Mathematicians suspected this for two thousand years, but "
        "the proof was not finished until the end of the twentieth century. The bees, naturally, had not waited.",
    ),
    ("picture", "Figure 2: One cell of the comb."),
    (
        "table",
        [
            ["Age", "Job", "What she does"],
            ["1 day", "Cleaner", "polishes cells"],
            ["6 days", "Nurse", "feeds larvae"],
            ["12 days", "Builder", ""],
            ["21 days", "Forager", "gathers pollen"],
        ],
    ),
    (
        "text",
        "No individual is in charge of this timetable. The queen gives no orders, and she spends nearly all of "
        "her life laying eggs. Instead, each worker responds to what she encounters. If returning foragers have to "
        "wait too long before somebody unloads them, they tremble, and their trembling recruits additional helpers. "
        "Computer scientists have borrowed the same self-correcting rule to distribute traffic among busy machines.",
    ),
    ("heading", "How You Can Help"),
    (
        "numbers",
        (
            1,
            [
                "Plant flowers that bloom at different times, so that something is available from early "
                "March until the first frost of October.",
                "Leave a shallow dish of water with pebbles in it.",
                "Ask your family, your neighbors and your school not to spray the dandelions.",
            ],
        ),
    ),
    (
        "text",
        "Small changes add up surprisingly quickly. When the town of Saint-Rémy stopped mowing its roadsides, "
        "the number of wild species rose from 31 to 58 in three summers. “We saved money by doing less,” the mayor "
        "admitted. “It was the easiest decision of my career.” Several neighboring districts have since followed her "
        "example, and the National Association of Beekeepers now publishes an annual list of the friendliest streets.",
    ),
    (
        "bullets",
        [
            "Lavender suits a sunny wall.",
            "Clover will grow almost anywhere, including the worn patches of a "
            "football field where the grass has given up.",
            "Ivy flowers last of all.",
        ],
    ),
    (
        "text",
        "Next time a bee blunders into your classroom, open a window and consider her situation. She has "
        "perhaps a fortnight left to live. She is carrying half her own weight, she is late, and thousands of "
        "relatives are depending on her. The least that we can do is to get out of the way.",
    ),
]

PASSAGES = {"river": RIVER, "keeper": KEEPER, "worksheet": WORKSHEET, "bees": BEES}
