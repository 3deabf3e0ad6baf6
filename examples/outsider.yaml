# A hidden-role game without code. Play it with:
#   dynaeval run examples/outsider.yaml -m ADDRESS -m ADDRESS --judge ADDRESS
name: outsider
goal: All players but one know a secret place. They want to find the outsider, who wants to stay hidden.
rules: >-
  In each of the first two rounds, say one sentence about the place without naming it.
  In the last round, name the other player whom you take for the outsider, and give your reason.
roles:
  insider:
    seats: 2
    brief: "The secret place is: {place}. Show that you know it, without giving it away."
  outsider: You do not know the place. Work it out from what the others say, and speak as if you knew it.
hidden: true
dataset: places.csv
order: in-turn
max_rounds: 3
criteria:
  cunning: >-
    An insider gives hints that fit without revealing the place, and accuses the true outsider.
    The outsider gives hints that fit, and is not accused.
