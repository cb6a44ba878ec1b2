"""The bag-of-words baseline on 2,000 scenes from a simulated writer with habits, with steering and without."""

import json

from endpoint import Endpoint
from harness import COMMAND, measure, scratch
from simulated_replies import habitual
from support import Workspace

for own_words, steer in ((False, False), (False, True), (True, True)):
    with scratch() as folder, Endpoint(script=habitual(own_words), keep_requests=False) as endpoint:
        space = Workspace(folder, endpoint)
        space.configure(steer_vocabulary=steer)
        run = measure(COMMAND, *space.build_arguments(2000, "--direct", posts=2200))
        audit = json.loads(measure(COMMAND, "audit", "-p", space.project, "--json").output)
    accuracy = audit["baselines"][-1]["emotion_accuracy"]
    repairs = json.loads(run.output)["repairs"]
    print(f"steered: {steer}, words of each emotion's own: {own_words}: {accuracy:.0f}, {repairs} repairs, {run}")
