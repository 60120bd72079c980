"""Made-up notes for the picture of the search page. Each has its age in days and its text."""

NOTES = {
    "kitchen/sourdough.md": (
        2,
        """---
tags: [baking, recipes]
---
# Weekend sourdough

Flour, water and salt, and most of two days. This makes one large loaf.

## Friday night

Feed the starter with equal weights of rye flour and water, and leave it somewhere warm until it has doubled.

## Saturday

Mix 500 g of strong flour with 360 g of water, and rest it for an hour. Add the salt, and fold it every half hour.

## If it comes out flat

A sluggish starter is the usual cause. Feed it twice more before baking, and check that a spoonful floats.
""",
    ),
    "journal/march.md": (
        21,
        """---
tags: [journal]
---
# March

## The 3rd

Rain all day. Sorted the seed tins and found last year's broad beans.

## The 11th

Back from a week away. The starter had a grey layer on top and smelled of apples, but one feed brought it round.
""",
    ),
    "garden/tomatoes.md": (
        5,
        """---
tags: [garden]
---
# Tomatoes from seed

Sow in starter pots on the windowsill, and pot on at the second pair of leaves. Feed weekly once the first truss sets.
""",
    ),
    "kitchen/pancakes.md": (
        90,
        """---
tags: [recipes]
---
# Pancakes from leftover starter

Whisk a cup of it with an egg, a spoon of sugar and a pinch of soda. Cook in butter until the bubbles stay open.
""",
    ),
    "house/car.txt": (500, "The starter motor clicks on cold mornings. The garage says to try a new battery first.\n"),
    "house/cat.txt": (40, "For the sitter: feed her at seven and at six, and ignore all claims in between.\n"),
    "garden/compost.md": (200, "---\ntags: [garden]\n---\n# Compost\n\nFeed the heap two parts brown to one green.\n"),
    "reading/list.md": (12, "# To read\n\nSomething on rivers, and the second half of the book about salt.\n"),
}

# These are the pages of a PDF.
HANDOUT = [
    "Bread class, week two. Bring an apron, a jar with a lid, and a bag for what you bake.",
    "Kept in the fridge, a starter needs a feed only once a week. Take it out the night before you bake.",
]
