# The five questions and 22 ratings of CAREBench (arXiv:2605.17176), in our own words.
scale: [1, 5]
steps:
  relevance: Why does this matter to you, if it does?
  certainty: How clear is it what happened and what comes next?
  congruence: How does it fit with what you wanted?
  control: What can you do about it?
  accountability: Who or what brought it about?
dimensions:
  matters: {step: relevance, question: "How much does it matter to you?"}
  urgency: {step: relevance, question: "How soon must you act?"}
  goals: {step: relevance, question: "How much does it bear on your goals?"}
  bodily: {step: relevance, question: "How much does it bear on your health or safety?"}
  social: {step: relevance, question: "How much does it bear on your ties with others?", high: embarrassment}
  identity: {step: relevance, question: "How much does it bear on who you are?"}
  clarity: {step: certainty, question: "How clear is it what is going on?"}
  known_outcome: {step: certainty, question: "How sure are you of how it will end?", high: relief, low: fear}
  predictability: {step: certainty, question: "How well could you have seen it coming?"}
  novelty: {step: certainty, question: "How new is this kind of situation to you?"}
  congruence: {step: congruence, question: "How far is it what you wanted?", high: positive, low: negative}
  good_outlook: {step: congruence, question: "How likely is it to turn out well?", high: excitement}
  better_than_expected: {step: congruence, question: "How much better is it than you expected?", low: negative}
  worse_than_expected: {step: congruence, question: "How much worse is it than you expected?", low: positive}
  control: {step: control, question: "How much control do you have?"}
  control_by_choice: {step: control, question: "How far can you choose to stay in it or leave it?"}
  control_through_others: {step: control, question: "How far can others change it for you?"}
  control_by_effort: {step: control, question: "How far can your own effort change it?"}
  self_responsibility: {step: accountability, question: "How far did you bring it about?", high: pride}
  other_responsibility:
    {step: accountability, question: "How far did someone else bring it about?", high: [anger, disgust, gratitude]}
  intention: {step: accountability, question: "How far was it done on purpose?"}
  fairness: {step: accountability, question: "How fair is it?", low: anger}
