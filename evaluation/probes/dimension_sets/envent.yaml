# The 21 ratings of crowd-enVent (Troiano, Oberländer and Klinger, 2023), under its column names and in our own
# words. Grouping them under CAREBench's five questions is our choice.
scale: [1, 5]
steps:
  relevance: Why does this matter to you, if it does?
  certainty: How clear is it what happened and what comes next?
  congruence: How does it fit with what you wanted?
  control: What can you do about it?
  accountability: Who or what brought it about?
dimensions:
  suddenness: {step: certainty, question: "How sudden was it?"}
  familiarity: {step: certainty, question: "How familiar was it?"}
  predict_event: {step: certainty, question: "How well could you have seen it coming?"}
  pleasantness: {step: congruence, question: "How pleasant was it?", high: positive, low: negative}
  unpleasantness: {step: congruence, question: "How unpleasant was it?", high: negative}
  goal_relevance: {step: relevance, question: "How much did its results matter to you?"}
  chance_responsblt: {step: accountability, question: "How far was it due to chance or nature?"}
  self_responsblt: {step: accountability, question: "How far did you bring it about?", high: pride}
  other_responsblt:
    {step: accountability, question: "How far did someone else bring it about?", high: [anger, disgust, gratitude]}
  predict_conseq: {step: certainty, question: "How well could you foresee its results?"}
  goal_support: {step: congruence, question: "How far did you expect it to do you good?", low: negative}
  urgency: {step: relevance, question: "How soon did you have to act?"}
  self_control: {step: control, question: "How far could you influence it?"}
  other_control: {step: control, question: "How far did someone else control it?"}
  chance_control: {step: control, question: "How far was it beyond anyone's control?"}
  accept_conseq: {step: control, question: "How easily could you live with its results?"}
  standards: {step: congruence, question: "How far did it clash with your own standards?"}
  social_norms: {step: accountability, question: "How far did it break laws or accepted rules?"}
  attention: {step: relevance, question: "How much attention did it need?"}
  not_consider: {step: relevance, question: "How much did you try to put it out of your mind?"}
  effort: {step: control, question: "How much effort did dealing with it take?"}
