# What a mixed set adds to a taxonomy. Your own taxonomy may define `neutral` and `contrast_types` itself.
neutral:
  valence: none
  trigger: the event changes nothing that matters to the person

contrast_types:
  same:
    different_stakes: one event touches a different thing that each person cares about
    doer_and_receiver: one person's deed or slip has a result for them, and a result of another kind for the other
    different_times: one event settles something for one person, and opens something for the other
  unaffected:
    exempt: the event applies to people like both of them, but a rule or an earlier choice leaves one out
    on_the_way_out: one of them is about to leave for good, by their own plan, so the event will never reach them
    no_use_for_it: the event gives or takes something that only one of them uses or needs
