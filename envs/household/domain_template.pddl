; The household's rules. rules.py implements the same ones, and tests hold the two together.
(define (domain household)
  (:requirements :adl :typing)
  (:types room place item kind - object
          receptacle door - place)

  (:predicates
    ; The agent.
    (in-room ?r - room)
    (near ?p - place)
    (holding ?i - item)
    (empty-handed)
    ; Things, as they are now.
    (closed ?p - place)
    (inside ?i - item ?p - receptacle)
    $state_predicates
    ; What never changes.
    (room-kind ?r - room ?k - kind) (place-kind ?p - receptacle ?k - kind) (item-kind ?i - item ?k - kind)
    (part-of ?p - place ?r - room)
    (together ?p ?q - place)  ; Reached from one spot. Every place is together with itself.
    (openable ?p - place)
    (fits ?i - item ?p - receptacle)
    $function_predicates
    (portable ?i - item) $trait_predicates
    (sliceable ?i - item) (switchable ?i - item) (sharp ?i - item)
    (has-user)  ; Someone answers questions.
    ; ALFWorld's games use and slice what is shut away, and slice by where an item lies.
    (reach-through)
    (lies-by ?i - item ?p - place))

  (:action go
    :parameters (?p - place)
    :precondition (and (not (near ?p)) (exists (?r - room) (and (in-room ?r) (part-of ?p ?r))))
    :effect (forall (?q - place) (and (when (together ?p ?q) (near ?q))
                                      (when (not (together ?p ?q)) (not (near ?q))))))

  (:action enter
    :parameters (?d - door ?from ?to - room)
    :precondition (and (in-room ?from) (part-of ?d ?from) (part-of ?d ?to) (not (= ?from ?to)) (not (closed ?d)))
    :effect (and (not (in-room ?from)) (in-room ?to) (forall (?q - place) (not (near ?q)))))

  (:action open
    :parameters (?p - place)
    :precondition (and (near ?p) (openable ?p) (closed ?p))
    :effect (not (closed ?p)))

  (:action close
    :parameters (?p - place)
    :precondition (and (near ?p) (openable ?p) (not (closed ?p)))
    :effect (closed ?p))

  (:action take
    :parameters (?i - item ?p - receptacle)
    :precondition (and (near ?p) (not (closed ?p)) (inside ?i ?p) (portable ?i) (empty-handed))
    :effect (and (holding ?i) (not (empty-handed)) (not (inside ?i ?p))
                 (forall (?q - place) (when (and (reach-through) (together ?p ?q)) (not (lies-by ?i ?q))))))

  (:action put
    :parameters (?i - item ?p - receptacle)
    :precondition (and (holding ?i) (near ?p) (not (closed ?p)) (fits ?i ?p))
    :effect (and (inside ?i ?p) (empty-handed) (not (holding ?i))
                 (forall (?q - place) (when (and (reach-through) (together ?p ?q)) (lies-by ?i ?q)))))

$treatment_actions

  (:action use
    :parameters (?i - item)
    :precondition (and (switchable ?i)
                       (exists (?p - receptacle)
                         (and (near ?p) (inside ?i ?p) (or (reach-through) (not (closed ?p))))))
    :effect (is-on ?i))

  (:action slice
    :parameters (?i ?blade - item)
    :precondition (and (sliceable ?i) (holding ?blade) (sharp ?blade)
                       (or (and (not (reach-through))
                                (exists (?p - receptacle) (and (near ?p) (inside ?i ?p) (not (closed ?p)))))
                           (and (reach-through) (exists (?p - place) (and (near ?p) (lies-by ?i ?p))))))
    :effect (is-sliced ?i))

  ; These only tell the agent something.
  (:action look :parameters () :precondition (and) :effect (and))
  (:action inventory :parameters () :precondition (and) :effect (and))
  (:action ask :parameters () :precondition (has-user) :effect (and))
  (:action inspect :parameters (?p - place) :precondition (near ?p) :effect (and))
  (:action examine :parameters (?i - item) :precondition (holding ?i) :effect (and)))
