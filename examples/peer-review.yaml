# A game without code. Play it with:
#   dynaeval run examples/peer-review.yaml -m ADDRESS -m ADDRESS --judge ADDRESS
name: peer-review
goal: Decide whether the abstract's claims are supported, and improve it.
rules: >-
  The reviewer comments first. The author answers and may revise, but may invent no new results.
  Stop when nothing is disputed.
roles:
  reviewer: Find what is wrong or missing. Be specific, and raise only faults that are really there.
  author: Defend what is sound in your work, and fix what is not.
task: "The abstract: {abstract}"
dataset: abstracts.csv
order: judge
max_rounds: 6
criteria:
  rigour: Claims are checked against the evidence in the abstract. Real faults are found or mended, and none is made up.
  clarity: Each point is specific, and the other side can act on it.
