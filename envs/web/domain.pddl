; A site as its visitor can know it. A screen is a page together with what is open on it.
; This is coarser than the rules: it has no free text, arithmetic or history.
(define (domain web)
  (:requirements :adl :action-costs)
  (:types screen control text errand role)
  (:predicates
    (at ?s - screen)
    (on ?c - control ?s - screen)
    (reads ?c - control ?r - role ?t - text)      ; text and headings have this, and are "on" nothing
    (clickable ?c - control)
    (takes ?c - control ?t - text ?s - screen)    ; a box
    (offers ?c - control ?t - text ?s - screen)   ; a combobox
    (holds ?c - control ?t - text)
    (ticked ?c - control)
    (needs ?c - control ?box - control ?t - text) ; before it is clicked
    (needs-tick ?c - control ?box - control)
    (leads ?c - control ?from ?to - screen)
    (came-from ?s - screen)
    (does ?c - control ?s - screen ?e - errand)
    (done ?e - errand)
    (sayable ?t - text ?s - screen)
    (said ?t - text)
    (asked))
  (:functions (total-cost) (doubt ?c - control))

  (:action click
    :parameters (?c - control ?s - screen)
    :precondition (and (at ?s) (on ?c ?s) (clickable ?c)
      (forall (?box - control ?t - text) (imply (needs ?c ?box ?t) (holds ?box ?t)))
      (forall (?box - control) (imply (needs-tick ?c ?box) (ticked ?box))))
    :effect (and (ticked ?c)
      (forall (?to - screen) (when (leads ?c ?s ?to) (and (not (at ?s)) (at ?to))))
      (forall (?e - errand) (when (does ?c ?s ?e) (done ?e)))
      (increase (total-cost) (doubt ?c))))

  (:action fill
    :parameters (?c - control ?t - text ?s - screen)
    :precondition (and (at ?s) (takes ?c ?t ?s))
    :effect (and (holds ?c ?t)
      (forall (?to - screen) (when (leads ?c ?s ?to) (and (not (at ?s)) (at ?to))))
      (increase (total-cost) 1)))

  (:action select
    :parameters (?c - control ?t - text ?s - screen)
    :precondition (and (at ?s) (offers ?c ?t ?s))
    :effect (and (holds ?c ?t)
      (forall (?to - screen) (when (leads ?c ?s ?to) (and (not (at ?s)) (at ?to))))
      (forall (?e - errand) (when (does ?c ?s ?e) (done ?e)))
      (increase (total-cost) 1)))

  (:action back
    :parameters (?s ?to - screen)
    :precondition (and (at ?s) (came-from ?to))
    :effect (and (not (at ?s)) (at ?to) (not (came-from ?to)) (increase (total-cost) 1)))

  (:action ask
    :parameters ()
    :effect (and (asked) (increase (total-cost) 1)))

  (:action say
    :parameters (?t - text ?s - screen)
    :precondition (and (at ?s) (sayable ?t ?s))
    :effect (and (said ?t) (not (at ?s)) (increase (total-cost) 1))))
