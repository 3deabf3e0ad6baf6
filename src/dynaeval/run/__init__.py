"""From an experiment to a stored run: the plan, the calls, and the loop that plays them."""
