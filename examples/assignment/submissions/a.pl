% An example submission that is right, as a DCG.
s --> np(N, subject), vp(N).

np(N, _) --> det(N), nominal(N).
np(pl, _) --> nominal(pl).
np(N, Role) --> [Word], {pronoun(Word, N, Role)}.
nominal(N) --> [Word], {noun(Word, N)}.
nominal(N) --> ([grey] ; [small]), nominal(N).

vp(N) --> verb(wait, N).
vp(N) --> verb(follow, N), np(_, object).
vp(N) --> verb(think, N), [that], s.
verb(Stem, pl) --> [Stem], {form(Stem, _)}.
verb(Stem, sg) --> [Word], {form(Stem, Word)}.

det(_) --> [the].
det(sg) --> [a].
det(pl) --> [two].

noun(heron, sg).  noun(herons, pl).
noun(frog, sg).   noun(frogs, pl).
pronoun(she, sg, subject).   pronoun(her, sg, object).
pronoun(they, pl, subject).  pronoun(them, pl, object).
form(wait, waits).  form(follow, follows).  form(think, thinks).
