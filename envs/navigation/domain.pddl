; Navigation over places rather than cells. A place is a stretch of open ground, or the one cell of a door,
; a goal square or a thing that may be in the way. Grid search turns each action into moves.
(define (domain navigation)
  (:requirements :adl :typing)
  (:types place thing clause kind colour)

  (:predicates
    (at ?p - place)
    (holding ?t - thing)
    (empty-handed)
    (on ?t - thing ?p - place)
    (free ?p - place)
    (shut ?t - thing)
    (locked ?t - thing)
    (explored)
    (arrived)
    (unclear)  ; What the first clause wants is told only once the user is asked.
    ; What never changes.
    (next ?p ?q - place)  ; Open ground is next to itself.
    (ground ?p - place)
    (frontier ?p - place)  ; It borders on cells that were never seen.
    (goal-square ?p - place)
    (thing-kind ?t - thing ?k - kind) (thing-colour ?t - thing ?c - colour)
    (portable ?t - thing) (door ?t - thing) (opens ?key ?door - thing)
    ; The mission.
    (done ?c - clause)
    (follows ?c ?earlier - clause)
    (wants-go ?c - clause ?t - thing) (wants-pick ?c - clause ?t - thing) (wants-open ?c - clause ?t - thing)
    (wants-put ?c - clause ?t - thing) (wants-beside ?c - clause ?t - thing))

  (:action walk
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (next ?from ?to) (free ?to) (not (= ?from ?to)))
    :effect (and (not (at ?from)) (at ?to) (when (goal-square ?to) (arrived))))

  (:action ask
    :parameters ()
    :precondition (and)
    :effect (not (unclear)))

  (:action explore
    :parameters (?p - place)
    :precondition (and (at ?p) (frontier ?p))
    :effect (explored))

  (:action face
    :parameters (?t - thing ?here ?there - place)
    :precondition (and (at ?here) (next ?here ?there) (on ?t ?there))
    :effect (forall (?c - clause)
              (when (and (wants-go ?c ?t) (forall (?e - clause) (imply (follows ?c ?e) (done ?e)))) (done ?c))))

  (:action open
    :parameters (?t - thing ?here ?there - place)
    :precondition (and (at ?here) (next ?here ?there) (on ?t ?there) (door ?t) (shut ?t)
                       (imply (locked ?t) (exists (?key - thing) (and (opens ?key ?t) (holding ?key)))))
    :effect (and (not (shut ?t)) (not (locked ?t)) (free ?there)
                 (forall (?c - clause)
                   (when (and (wants-open ?c ?t) (forall (?e - clause) (imply (follows ?c ?e) (done ?e))))
                         (done ?c)))))

  (:action close
    :parameters (?t - thing ?here ?there - place)
    :precondition (and (at ?here) (next ?here ?there) (on ?t ?there) (door ?t) (not (shut ?t)))
    :effect (and (shut ?t) (not (free ?there))))

  (:action pick
    :parameters (?t - thing ?here ?there - place)
    :precondition (and (at ?here) (next ?here ?there) (on ?t ?there) (portable ?t) (empty-handed))
    :effect (and (holding ?t) (not (empty-handed)) (not (on ?t ?there)) (free ?there)
                 (forall (?c - clause)
                   (when (and (wants-pick ?c ?t) (forall (?e - clause) (imply (follows ?c ?e) (done ?e))))
                         (done ?c)))))

  ; What is dropped is taken to be out of the way.
  (:action drop
    :parameters (?t - thing ?here - place)
    :precondition (and (at ?here) (ground ?here) (holding ?t))
    :effect (and (on ?t ?here) (not (holding ?t)) (empty-handed)))

  (:action put
    :parameters (?t ?other - thing ?here ?there - place)
    :precondition (and (at ?here) (ground ?here) (holding ?t) (next ?here ?there) (on ?other ?there)
                       (exists (?c - clause) (and (wants-put ?c ?t) (wants-beside ?c ?other))))
    :effect (and (on ?t ?here) (not (holding ?t)) (empty-handed)
                 (forall (?c - clause)
                   (when (and (wants-put ?c ?t) (wants-beside ?c ?other)
                              (forall (?e - clause) (imply (follows ?c ?e) (done ?e))))
                         (done ?c))))))
