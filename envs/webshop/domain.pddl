; Coarser than the shop: it has no free text, so `find` stands for a search and a click on a result.
(define (domain webshop)
  (:requirements :adl)
  (:types product option value wish)
  (:predicates
    (shopping) (viewing ?p - product) (set ?o - option) (granted ?w - wish) (bought)
    (offers ?p - product ?o - option ?v - value) (grants ?v - value ?w - wish))

  (:action find
    :parameters (?p - product)
    :precondition (shopping)
    :effect (and (not (shopping)) (viewing ?p)))

  (:action choose
    :parameters (?p - product ?o - option ?v - value)
    :precondition (and (viewing ?p) (offers ?p ?o ?v) (not (set ?o)))
    :effect (and (set ?o) (forall (?w - wish) (when (grants ?v ?w) (granted ?w)))))

  (:action buy
    :parameters (?p - product)
    :precondition (and (viewing ?p) (forall (?w - wish) (granted ?w)))
    :effect (bought)))
