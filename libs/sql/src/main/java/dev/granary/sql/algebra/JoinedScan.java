package dev.granary.sql.algebra;

import dev.granary.model.fragment.Star;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.AbstractRelNode;

/** A scan's columns, and after them columns of its dimensions that join indexes hold. */
public final class JoinedScan extends AbstractRelNode {
    private final Scan facts;
    private final List<Attribute> attributes;

    /** A dimension's column, and where an index has it. */
    public record Attribute(Star.Joined source, SqlType type, Width width) {}

    public JoinedScan(Scan facts, List<Attribute> attributes) {
        super(Relations.CLUSTER, Relations.TRAITS);
        this.facts = facts;
        this.attributes = List.copyOf(attributes);
        this.rowType = Types.row(
                Stream.concat(Types.of(facts).stream(), attributes.stream().map(Attribute::type))
                        .toList());
    }

    public Scan facts() {
        return facts;
    }

    public List<Attribute> attributes() {
        return attributes;
    }
}
