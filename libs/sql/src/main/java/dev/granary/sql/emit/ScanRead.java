package dev.granary.sql.emit;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.JoinedScan;
import dev.granary.sql.algebra.JoinedScan.Attribute;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.optimize.FlatQuery;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What a fragment asks of a table. Columns are numbered as in a {@link JoinedScan}.
 *
 * @param scan says which segments are read
 * @param conditions all that the rows must meet, the scan's own among them
 */
record ScanRead(Scan scan, List<Attribute> attributes, List<RexNode> conditions, ImmutableBitSet needed) {
    static ScanRead of(Scan scan, ImmutableBitSet needed) {
        return new ScanRead(scan, List.of(), scan.conditions(), needed);
    }

    static ScanRead of(JoinedScan rows, List<RexNode> further, ImmutableBitSet needed) {
        return new ScanRead(
                rows.facts(), rows.attributes(), FlatQuery.concat(rows.facts().conditions(), further), needed);
    }

    int width() {
        return Relations.width(scan) + attributes.size();
    }

    ImmutableBitSet used() {
        return needed.union(Expressions.columnsUsed(conditions));
    }

    /** The number of one of its columns, in a read that has these attributes. */
    int among(List<Attribute> all, int column) {
        int own = Relations.width(scan);
        return column < own ? column : own + all.indexOf(attributes.get(column - own));
    }

    /** The same read, with further attributes that it does not use. */
    ScanRead over(List<Attribute> all) {
        List<SqlType> types = Types.of(new JoinedScan(scan, attributes));
        return new ScanRead(
                scan,
                all,
                conditions.stream()
                        .map(condition -> Expressions.substitute(
                                condition, column -> Expressions.column(among(all, column), types.get(column))))
                        .toList(),
                ImmutableBitSet.of(needed.toList().stream()
                        .map(column -> among(all, column))
                        .toList()));
    }

    /** What is left to do with the rows of a read that has the same attributes and some of the conditions. */
    ScanRead after(ScanRead common) {
        return new ScanRead(
                scan,
                attributes,
                conditions.stream()
                        .filter(condition -> !common.conditions.contains(condition))
                        .toList(),
                needed);
    }
}
