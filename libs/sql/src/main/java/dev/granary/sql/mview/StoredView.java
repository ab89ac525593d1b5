package dev.granary.sql.mview;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** A materialized view in one snapshot: its query, its table, and how the two compare. */
public record StoredView(MaterializedView definition, ViewShape shape, Snapshot snapshot) {
    /** As USER_MVIEWS shows it. */
    public enum Staleness {
        FRESH,
        /** Its rows rest on the user's word, or its query on more than tables. */
        UNKNOWN,
        STALE,
        /** It was never built, or something other than a refresh has changed its rows. */
        UNUSABLE,
        /** A name in its query has come to mean something else, or nothing. */
        NEEDS_COMPILE
    }

    public Table table() {
        return snapshot.table(definition.tableId());
    }

    public ObjectName name() {
        return definition.nameIn(snapshot);
    }

    public Optional<ViewBuild> build() {
        return ViewBuild.of(snapshot, definition.tableId());
    }

    /** Against the tables that it reads, even if some of those hold views that are stale themselves. */
    public Staleness staleness() {
        ViewBuild build = build().orElse(null);
        if (build != null && !build.origin().meaning().equals(shape.meaning())) {
            return Staleness.NEEDS_COMPILE;
        } else if (build == null || build.origin().stamp() != ViewBuild.stampOf(table())) {
            return Staleness.UNUSABLE;
        } else if (!changedLeaves().isEmpty()) {
            return Staleness.STALE;
        }
        return isComputed() ? Staleness.FRESH : Staleness.UNKNOWN;
    }

    /** Whether its rows are just what its query gave. */
    public boolean isComputed() {
        return shape.volatility().isEmpty()
                && keepsValues()
                && build().filter(build -> !build.origin().believed()).isPresent();
    }

    /** False for a prebuilt table of reduced precision. */
    public boolean keepsValues() {
        List<SqlType> types = Types.of(shape.rows());
        return IntStream.range(0, types.size())
                .allMatch(i -> ViewShape.holds(
                        table().definition()
                                .column(definition.query().columnIds().get(i))
                                .type(),
                        types.get(i)));
    }

    /** Whether it reads a table with encrypted rows. */
    public boolean readsEncrypted() {
        return shape.tableIds().stream()
                .anyMatch(
                        id -> Encryption.coversAny(snapshot, snapshot.table(id).definition()));
    }

    /** Whether its table would hold in the clear what is encrypted in another. */
    public boolean lacksEncryption() {
        return !KeyRing.of(snapshot).keys().isEmpty()
                && readsEncrypted()
                && !Encryption.coversAll(snapshot, table().definition());
    }

    /**
     * Its table's definition with the types and encryption that its query has come to need, if those differ. A prebuilt table keeps its own types.
     */
    public Optional<TableDefinition> retyped() {
        TableDefinition table = table().definition();
        List<SqlType> types = Types.of(shape.rows());
        boolean encrypts = lacksEncryption();
        List<Column> columns = table.columns().stream()
                .map(column -> {
                    int index = definition.query().columnIds().indexOf(column.id());
                    SqlType wanted = index < 0 || definition.prebuilt() ? column.type() : types.get(index);
                    return wanted.equals(column.type()) ? column : retyped(column, wanted);
                })
                .map(column -> encrypts ? column.encrypted() : column)
                .toList();
        return columns.equals(table.columns())
                ? Optional.empty()
                : Optional.of(table.redefined(table.version() + 1, table.name(), columns, table.declarations()));
    }

    private Column retyped(Column column, SqlType type) {
        boolean padsKey = type.kind() == SqlType.Kind.CHAR
                && table().definition().partitioning().keyColumnIds().contains(column.id());
        if (type.kind() != column.type().kind() || padsKey) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH,
                    "Its query now gives a %s for column %s, which is a %s; drop the view and create it again"
                            .formatted(type, column.name(), column.type()));
        }
        return new Column(column.id(), column.name(), type, column.notNull(), column.defaultSql(), column.encryption());
    }

    /** By the id of each table that has changed since the build, the leaves that have. */
    public Map<Long, Set<Integer>> changedLeaves() {
        ViewBuild build = build().orElseThrow();
        Map<Long, Set<Integer>> changed = new TreeMap<>();
        shape.tableIds().forEach(id -> changed.put(id, build.changedLeaves(snapshot.table(id))));
        changed.values().removeIf(Set::isEmpty);
        return changed;
    }

    /** The stored rows, in the columns and types of its query. */
    RelNode rows() {
        Scan scan = new Scan(table().definition(), null, List.of(), null);
        return Relations.project(scan, valuesIn(scan));
    }

    /** The same with each row's address after them. */
    RelNode addressedRows() {
        TableDefinition plain = table().definition();
        Scan scan = new Scan(
                plain.redefined(
                        plain.version(),
                        plain.name(),
                        FlatQuery.concat(plain.columns(), RowAddress.COLUMNS),
                        plain.declarations()),
                null,
                List.of(),
                null);
        return Relations.project(
                scan,
                FlatQuery.concat(
                        valuesIn(scan),
                        Expressions.columns(scan, Relations.width(scan))
                                .subList(plain.columns().size(), Relations.width(scan))));
    }

    /** The query that fills its table with rows like those of its own query. */
    public QueryPlan filling(RelNode rows) {
        List<Column> columns = table().definition().columns();
        List<RexNode> values = columns.stream()
                .map(column -> {
                    int index = definition.query().columnIds().indexOf(column.id());
                    return index < 0
                            ? Expressions.constant(Datum.NULL, column.type())
                            : Expressions.column(rows, index);
                })
                .toList();
        return new QueryPlan(
                Relations.project(rows, values),
                columns.stream().map(Column::name).toList());
    }

    /** The query that fills its table from scratch. */
    public QueryPlan complete() {
        return filling(shape.rows());
    }

    static RexNode typed(RexNode value, SqlType type) {
        return Types.of(value).equals(type) ? value : Expressions.call(Conversions.WIDEN, type, value);
    }

    private List<RexNode> valuesIn(Scan scan) {
        List<SqlType> types = Types.of(shape.rows());
        return IntStream.range(0, types.size())
                .mapToObj(i -> typed(
                        Expressions.column(
                                scan,
                                scan.table()
                                        .indexOf(definition.query().columnIds().get(i))),
                        types.get(i)))
                .toList();
    }
}
