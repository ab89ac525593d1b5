package dev.granary.spatial;

import org.locationtech.jts.operation.relateng.RelatePredicate;
import org.locationtech.jts.operation.relateng.TopologyPredicate;

/** How one geometry may lie to another. Each implies that they share a point. */
public enum Relation {
    INTERSECTS,
    CONTAINS,
    WITHIN,
    /** Contains, and the other does not touch its boundary, which is Oracle's CONTAINS. */
    SURROUNDS,
    INSIDE;

    Relation converse() {
        return switch (this) {
            case INTERSECTS -> INTERSECTS;
            case CONTAINS -> WITHIN;
            case WITHIN -> CONTAINS;
            case SURROUNDS -> INSIDE;
            case INSIDE -> SURROUNDS;
        };
    }

    TopologyPredicate predicate() {
        return switch (this) {
            case INTERSECTS -> RelatePredicate.intersects();
            case CONTAINS -> RelatePredicate.contains();
            case WITHIN -> RelatePredicate.within();
            case SURROUNDS -> RelatePredicate.matches("T**FF*FF*");
            case INSIDE -> RelatePredicate.matches("TFF*FF***");
        };
    }
}
