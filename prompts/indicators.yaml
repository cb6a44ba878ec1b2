user: |
  Someone feels {{ emotion }} and does not say so. List {{ count }} things that they might visibly do, each in two to
  five words. Answer in JSON, as a list named "signs".
