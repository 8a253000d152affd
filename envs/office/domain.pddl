; The office as records with fields. A new record is typed as a draft and then created, as in a form.
; It leaves out reading, which changes nothing, and the rules that two names may not clash and that a record
; cannot be deleted while it holds others.
(define (domain office)
  (:requirements :adl)
  (:types record field value)
  (:constants blank - value)
  (:predicates
    (at-work)
    (present ?r - record)
    (draft ?r - record)
    (holds ?r - record ?f - field ?v - value)
    (written-since ?later - record ?earlier - record)
    (told ?v - value)
    ; No action changes these.
    (fits ?r - record ?f - field ?v - value)
    (typable ?r - record ?f - field)
    (editable ?r - record ?f - field)
    (required ?r - record ?f - field)
    (deletable ?r - record)
    (refers ?v - value ?r - record)
    (follows ?later - record ?earlier - record)
    (sayable ?v - value))

  (:action type
    :parameters (?r - record ?f - field ?old - value ?new - value)
    :precondition (and (at-work) (draft ?r) (typable ?r ?f) (fits ?r ?f ?old) (fits ?r ?f ?new)
      (holds ?r ?f ?old) (not (= ?old ?new))
      (forall (?other - record) (imply (refers ?new ?other) (present ?other))))
    :effect (and (not (holds ?r ?f ?old)) (holds ?r ?f ?new)))

  (:action create
    :parameters (?r - record)
    :precondition (and (at-work) (draft ?r)
      (forall (?f - field) (imply (required ?r ?f) (not (holds ?r ?f blank)))))
    :effect (and (not (draft ?r)) (present ?r)
      (forall (?other - record) (when (follows ?r ?other) (written-since ?r ?other)))
      (forall (?other - record) (when (follows ?other ?r) (not (written-since ?other ?r))))))

  (:action update
    :parameters (?r - record ?f - field ?old - value ?new - value)
    :precondition (and (at-work) (present ?r) (editable ?r ?f) (fits ?r ?f ?old) (fits ?r ?f ?new)
      (holds ?r ?f ?old) (not (= ?old ?new))
      (imply (required ?r ?f) (not (= ?new blank)))
      (forall (?other - record) (imply (refers ?new ?other) (present ?other))))
    :effect (and (not (holds ?r ?f ?old)) (holds ?r ?f ?new)
      (forall (?other - record) (when (follows ?r ?other) (written-since ?r ?other)))
      (forall (?other - record) (when (follows ?other ?r) (not (written-since ?other ?r))))))

  (:action delete
    :parameters (?r - record)
    :precondition (and (at-work) (present ?r) (deletable ?r))
    :effect (and (not (present ?r))
      (forall (?other - record) (when (follows ?r ?other) (written-since ?r ?other)))
      (forall (?other - record) (when (follows ?other ?r) (not (written-since ?other ?r))))))

  (:action tell
    :parameters (?v - value)
    :precondition (and (at-work) (sayable ?v))
    :effect (and (not (at-work)) (told ?v))))
