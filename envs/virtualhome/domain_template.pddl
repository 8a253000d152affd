; VirtualHome's rules, less its rarer quirks. Whatever can be done here can be done there, with the same result.
; Here, the agent enters a room before it walks to anything in it, and must be close to what it uses.
; It cannot walk to a thing that it has moved, or with one that it would spill.
(define (domain virtualhome)
  (:requirements :adl :derived-predicates)
  (:types node step verb)
  (:constants $verbs - verb)
  (:predicates
    (room ?x - node) (at ?r - node) (in-room ?x ?r - node) (on ?x ?y - node) (inside ?x ?y - node)
    (close ?x - node) (facing ?x - node) (holds-right ?x - node) (holds-left ?x - node) (taken ?x - node)
    (worn ?x - node) (seated-on ?x - node) (sitting) (lying) (space-to-sit ?x - node) (space-to-lie ?x - node)
    (is-open ?x - node) (is-closed ?x - node) (is-on ?x - node) (is-off ?x - node) (is-clean ?x - node)
    (is-dirty ?x - node) (is-plugged-in ?x - node) (is-plugged-out ?x - node)
    $properties
    (asks ?s - step ?v - verb) (after ?s ?earlier - step) (met ?s - step) (ended)
    (holding ?x - node) (hand-free) (here ?x - node) (down) (shut-in ?x - node) (bare ?x - node) (would-spill)
    (due ?s - step ?v - verb))

  (:derived (holding ?x - node) (or (holds-right ?x) (holds-left ?x)))
  (:derived (hand-free) (or (not (exists (?x - node) (holds-right ?x))) (not (exists (?x - node) (holds-left ?x)))))
  (:derived (here ?x - node) (exists (?r - node) (and (at ?r) (in-room ?x ?r))))
  (:derived (down) (or (sitting) (lying)))
  (:derived (shut-in ?x - node) (exists (?y - node) (and (inside ?x ?y) (is-closed ?y))))
  (:derived (bare ?x - node) (and (not (seated-on ?x)) (not (exists (?y - node) (on ?y ?x)))))
  (:derived (would-spill) (exists (?x ?y - node) (and (inside ?x ?y) (or (holding ?x) (holding ?y)))))
  (:derived (due ?s - step ?v - verb) (and (asks ?s ?v) (forall (?t - step) (imply (after ?s ?t) (met ?t)))))

  (:action done :precondition (not (ended)) :effect (ended))
$actions)
