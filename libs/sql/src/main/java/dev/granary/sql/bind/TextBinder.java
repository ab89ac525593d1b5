package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.mview.ViewShape;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** The binder as a feature uses it that says what it means in SQL of its own. */
public final class TextBinder {
    /** Rows, and the names of their columns. */
    public record Bound(RelNode rel, List<String> names) {
        public List<SqlType> types() {
            return Types.of(rel);
        }
    }

    private final Binding binding;
    private final Surroundings surroundings;

    TextBinder(Binding binding, Surroundings surroundings) {
        this.binding = binding;
        this.surroundings = surroundings;
    }

    public Snapshot snapshot() {
        return binding.environment.snapshot();
    }

    /** Those of whoever wrote the text that is being bound. */
    public Rights rights() {
        return binding.clearance.rightsOf(binding.definer());
    }

    public ObjectName name(QualifiedNameContext written) {
        return Syntax.objectName(written, binding.schema());
    }

    public ObjectName newName(QualifiedNameContext written) {
        return binding.newName(written);
    }

    /** A table, all of whose rows the user may read. */
    public TableDefinition table(QualifiedNameContext written) {
        return new TableResolver(binding).source(written);
    }

    /** Whether this is the text of a materialized view, a policy or a default. */
    public boolean isStoredForAll() {
        return binding.clearance.home != null;
    }

    /** Says that the meaning rests on an object that is no table or view, so a stored query is bound again after any DDL. */
    public void dependOn(CatalogObject object) {
        binding.resolved.add(new ResolvedName(object.name(), false, List.of(object)));
    }

    /** A query of the user's, which sees what is around it. */
    public Bound query(QueryContext query) {
        Relation relation = new QueryBinder(binding).bind(query, surroundings);
        return new Bound(relation.rel(), relation.names());
    }

    /** A query of the feature's, which sees only the given WITH queries. It must have no *, and its errors have no position. */
    public Bound query(String sql, Map<String, Bound> with) {
        Surroundings visible = Surroundings.NONE;
        for (Map.Entry<String, Bound> table : with.entrySet()) {
            Relation rows = Relation.of(table.getValue().rel, table.getValue().names);
            visible = visible.with(table.getKey(), new Surroundings.CommonTable(rows, 0));
        }
        try {
            return new TextBinder(binding, visible).query(SqlParser.query(sql));
        } catch (GranaryException failure) {
            throw new GranaryException(failure.code(), failure.getMessage(), failure.getCause());
        }
    }

    /** Whether two values are equal or both NULL, as a condition that a join can hash. */
    public RexNode same(RexNode left, RexNode right) {
        List<RexNode> pair = binding.comparisons.comparable(List.of(left, right));
        return Compose.same(pair.get(0), pair.get(1));
    }

    /** What some rows depend on besides their tables, if anything. */
    public Optional<String> volatilityOf(Bound rows) {
        return new ViewShape(rows.rel, List.of(), binding.evaluator).volatility();
    }

    /** Binds as a materialized view's query is bound: with a user's names and privileges, whoever asks. */
    public <T> T asOwner(String owner, Function<TextBinder, T> work) {
        Binding own = binding.asOwner(owner, binding.environment.settings());
        try {
            return work.apply(new TextBinder(own, Surroundings.NONE));
        } finally {
            binding.clearance.uses.addAll(own.clearance.uses);
        }
    }
}
