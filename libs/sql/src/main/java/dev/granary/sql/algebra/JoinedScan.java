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
    private final List<Star.Joined> joined;
    private final List<Width> widths;

    public JoinedScan(Scan facts, List<Star.Joined> joined, List<SqlType> types, List<Width> widths) {
        super(Relations.CLUSTER, Relations.TRAITS);
        this.facts = facts;
        this.joined = List.copyOf(joined);
        this.widths = List.copyOf(widths);
        this.rowType = Types.row(
                Stream.concat(Types.of(facts).stream(), types.stream()).toList());
    }

    public Scan facts() {
        return facts;
    }

    public List<Star.Joined> joined() {
        return joined;
    }

    public List<Width> widths() {
        return widths;
    }
}
