package dev.granary.sql.spatial;

import dev.granary.model.segment.Box;
import dev.granary.model.type.Datum;
import dev.granary.spatial.Enclosure;
import dev.granary.spatial.Geometries;
import dev.granary.sql.algebra.Expressions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;

/** A box that a geometry must have a point in, for some condition on it to be true. */
public record AreaOfInterest(RexNode subject, Box box, boolean geodetic) {
    public static Optional<AreaOfInterest> of(RexNode condition, Function<RexNode, Optional<Datum>> constants) {
        if (!SpatialFunctions.isPredicate(condition)) {
            return Optional.empty();
        }
        List<RexNode> operands = Expressions.operands(condition);
        Datum reach = operands.size() == 2
                ? new Datum.Real(0)
                : constants.apply(operands.get(2)).orElse(Datum.NULL);
        for (int side = 0; side < 2; side++) {
            if (constants.apply(operands.get(1 - side)).orElse(Datum.NULL) instanceof Datum.Text area
                    && reach instanceof Datum.Real distance
                    && distance.value() >= 0) {
                RexNode subject = operands.get(side);
                return Optional.ofNullable(Enclosure.around(area.value(), distance.value()))
                        .map(box -> new AreaOfInterest(subject, box, Geometries.isGeodetic(area.value())));
            }
        }
        return Optional.empty();
    }
}
