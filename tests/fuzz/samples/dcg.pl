:- use_module(library(lists)).
% Owls
s(s(A, B)) --> word(noun, N, A), (word(verb, N, B) ; ['are', cafés], { B = [x|_] }), [].
word(Kind, N, W) --> [W], { lex(W, Kind, N) }. /* facts */
lex(owl, noun, sg).    lex(owls, noun, pl).
lex(hoots, verb, sg).  lex('hoot', verb, pl).
