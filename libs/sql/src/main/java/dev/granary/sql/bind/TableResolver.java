package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.PartitionName;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.function.TimeZones;
import dev.granary.sql.grammar.OracleSqlParser.AsOfContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.NamedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.OtherConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionSelectorContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.SingleNameContext;
import dev.granary.sql.grammar.OracleSqlParser.TableFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.TableNameContext;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Finds what a name in FROM stands for: a WITH query, a table, a view or something built in. */
final class TableResolver {

    private final Binding binding;
    private final Snapshot snapshot;

    TableResolver(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    /** A table that a statement writes to or alters. As in Oracle, ALTER, DROP and TRUNCATE do not follow synonyms. */
    TableDefinition table(QualifiedNameContext written) {
        ParserRuleContext place = written.getParent();
        boolean follows = place instanceof TableNameContext
                || place instanceof SingleNameContext
                || place instanceof OtherConstraintContext
                || place instanceof IndexDefinitionContext;
        TableDefinition table =
                table(written, follows ? target(written) : Syntax.objectName(written, binding.schema()));
        if (place instanceof TableNameContext) {
            Syntax.run(written.start, () -> MaterializedView.refuseWrites(snapshot, table));
        }
        return table;
    }

    /** A table that a definition refers to, and whose rows it may tell of. */
    TableDefinition source(QualifiedNameContext written) {
        TableDefinition table = table(written, seen(written, "Table"));
        Syntax.run(written.start, () -> {
            binding.require(Securable.of(table), ObjectPrivilege.SELECT);
            new PolicyBinder(binding).requireReadable(table);
        });
        return table;
    }

    /** What a name stands for, unless the user is not to know of that. */
    ObjectName seen(QualifiedNameContext written, String kind) {
        ObjectName name = target(written);
        if (!binding.clearance.sees(binding.definer(), name)) {
            binding.clearance.checking = name;
            throw absent(written, name, kind);
        }
        return name;
    }

    TableDefinition table(QualifiedNameContext written, ObjectName name) {
        if (ExternalBinder.find(snapshot, name).isPresent()) {
            throw ExternalBinder.readOnly(written, name);
        }
        return snapshot.table(name)
                .map(Table::definition)
                .orElseThrow(() -> snapshot.view(name).isPresent()
                        ? Syntax.error(written, ErrorCode.TABLE_NOT_FOUND, name + " is a view, not a table")
                        : missing(written, name, "Table"));
    }

    /** What a name stands for, through any synonyms. */
    ObjectName target(QualifiedNameContext written) {
        ObjectName name = Syntax.objectName(written, binding.schema());
        return Syntax.at(
                written.start,
                () -> Synonym.resolve(snapshot, name, written.identifier().size() == 1));
    }

    private GranaryException missing(QualifiedNameContext written, ObjectName target, String kind) {
        return snapshot.isNameInUse(target)
                ? Syntax.error(
                        written, ErrorCode.TABLE_NOT_FOUND, target + " is not a " + kind.toLowerCase(Locale.ROOT))
                : absent(written, target, kind);
    }

    private GranaryException absent(QualifiedNameContext written, ObjectName target, String kind) {
        ObjectName name = Syntax.objectName(written, binding.schema());
        Rights reader = binding.clearance.reader;
        boolean ofStranger = snapshot.isNameInUse(name)
                && !name.schema().equals(reader.user())
                && !reader.has(SystemPrivilege.SELECT_ANY_DICTIONARY);
        return name.equals(target) || ofStranger
                ? Syntax.error(written, ErrorCode.TABLE_NOT_FOUND, kind + " " + name + " does not exist")
                : Syntax.error(
                        written,
                        ErrorCode.SYNONYM_INVALID,
                        "Synonym " + name.name() + " leads to " + target + ", which does not exist");
    }

    Relation resolve(NamedTableContext reference, Surroundings surroundings) {
        QualifiedNameContext written = reference.tableName().qualifiedName();
        ObjectName called = Syntax.objectName(written, binding.schema());
        boolean bare = written.identifier().size() == 1;
        BatchRows batch = binding.batch;
        if (batch != null && batch.calledBy().equals(called)) {
            binding.dependOnRequest();
            return Relation.of(new Supplied(batch), batch.columnNames());
        }
        Surroundings.CommonTable common = bare ? surroundings.commonTables().get(called.name()) : null;
        ObjectName name = common == null && reference.atLink() == null ? seen(written, "Table or view") : called;
        if (!name.equals(called) && binding.isPolicyText()) {
            // Whoever owns the synonym could point it at anything that the policy's author may read.
            throw Syntax.error(
                    written,
                    ErrorCode.NOT_SUPPORTED,
                    "A policy cannot use the synonym " + called.name() + "; name the table itself");
        }
        Optional<Table> table = snapshot.table(name);
        if (common == null && reference.atLink() == null) {
            binding.resolved.add(new ResolvedName(called, bare, ResolvedName.meaningOf(called, bare, snapshot)));
            Securable.named(snapshot, name)
                    .ifPresent(object -> Syntax.run(written.start, () -> {
                        binding.require(object, ObjectPrivilege.SELECT);
                        if ((reference.asOf() != null || reference.changeRange() != null) && table.isPresent()) {
                            binding.require(object, ObjectPrivilege.FLASHBACK);
                        }
                    }));
        }
        if (reference.changeRange() != null) {
            if (common != null
                    || table.isEmpty()
                    || reference.atLink() != null
                    || reference.partitionSelector() != null
                    || reference.sample() != null) {
                throw common == null && reference.atLink() == null && !snapshot.isNameInUse(name)
                        ? absent(written, name, "Table")
                        : Syntax.unsupported(reference.changeRange(), "CHANGES of anything but a whole table");
            }
            return Syntax.at(
                            written.start,
                            () -> new ChangesBinder(binding, table.get().definition()).bind(reference.changeRange()))
                    .calledBy(called.schema(), called.name());
        } else if (common == null && table.isPresent() && reference.atLink() == null) {
            TableDefinition definition = table.get().definition();
            Scan scan = new Scan(
                    definition,
                    partition(definition, reference.partitionSelector()),
                    List.of(),
                    asOf(reference.asOf()));
            RelNode rows = reference.sample() == null ? scan : Samples.of(binding, scan, reference.sample());
            return Relation.of(
                            Syntax.at(
                                    written.start,
                                    () -> new PolicyBinder(binding)
                                            .guard(definition, rows, Set.of(Policy.Action.SELECT))
                                            .masked()),
                            definition.columns().stream().map(Column::name).toList())
                    .calledBy(called.schema(), called.name());
        }
        Relation relation;
        if (reference.atLink() != null) {
            relation = new LinkBinder(binding).table(written, reference.atLink());
        } else if (common != null) {
            binding.countQueryBlocks(common.queryBlocks(), reference);
            relation = common.relation();
            if (relation == null) {
                throw RecursiveWith.invalid(reference, RecursiveWith.RULE);
            }
        } else if (snapshot.view(name).isPresent()) {
            relation =
                    binding.once(name, reference, () -> view(snapshot.view(name).orElseThrow(), reference));
        } else if (ExternalBinder.find(snapshot, name).isPresent()) {
            relation =
                    ExternalBinder.relation(ExternalBinder.find(snapshot, name).orElseThrow());
        } else if (name.name().equals("DUAL") && (bare || name.schema().equals("SYS"))) {
            relation = Relation.of(Rows.dual(), List.of("DUMMY"));
        } else {
            relation = Syntax.at(written.start, () -> new DictionaryBinder(binding).systemView(name, bare))
                    .orElseThrow(() -> missing(written, name, "Table or view"));
        }
        if (reference.asOf() != null) {
            throw Syntax.unsupported(reference.asOf(), "AS OF on anything but a table");
        } else if (reference.sample() != null) {
            throw Syntax.unsupported(reference.sample(), "SAMPLE on anything but a table");
        } else if (reference.partitionSelector() != null) {
            throw Syntax.error(
                    reference.partitionSelector(), ErrorCode.PARTITION_NOT_FOUND, "Only a table has partitions");
        }
        return relation.calledBy(called.schema(), called.name());
    }

    Relation resolve(TableFunctionContext function, Surroundings surroundings) {
        List<String> name = Syntax.names(function.qualifiedName().identifier());
        if (name.size() > 1 && name.get(0).equals(Securable.SYS)) {
            throw Syntax.unsupported(function, "TABLE(" + String.join(".", name) + ")");
        } else if (!name.equals(List.of("DBMS_XPLAN", "DISPLAY"))) {
            return new TableFunctionBinder(binding).call(function, surroundings);
        } else if (!function.tableArgument().isEmpty()) {
            throw Syntax.unsupported(function, "DBMS_XPLAN.DISPLAY with arguments");
        }
        List<String> lines = binding.environment.settings().lastPlan();
        if (lines.isEmpty()) {
            throw Syntax.error(function, ErrorCode.INVALID_ARGUMENT, "This session has not run EXPLAIN PLAN yet");
        }
        QueryPlan plan = QueryPlan.ofPlanLines(lines);
        return Relation.of(plan.root(), plan.names());
    }

    private Relation view(View view, ParserRuleContext reference) {
        int borrowed = binding.clearance.borrowed;
        Relation relation;
        try {
            relation = binding.view(view.name(), SqlParser.query(view.sql()), new HashMap<>(view.stars()));
        } catch (GranaryException failure) {
            // Its position is in the view's text, which the user is not looking at.
            boolean stands = failure.code() == ErrorCode.INVALID_VIEW
                    || failure.code() == ErrorCode.LIMIT_EXCEEDED
                    || failure.code() == ErrorCode.INSUFFICIENT_PRIVILEGES
                    || failure.code() == ErrorCode.INVALID_POLICY
                    || failure.code() == ErrorCode.LINK_UNREACHABLE
                    || failure.code() == ErrorCode.CANCELLED;
            throw stands
                    ? failure.at(Syntax.position(reference.start))
                    : Syntax.error(
                            reference,
                            ErrorCode.INVALID_VIEW,
                            "View " + view.name() + " is no longer valid: " + failure.getMessage());
        }
        if (!relation.names().equals(view.queryColumnNames())) {
            throw Syntax.error(
                    reference,
                    ErrorCode.INVALID_VIEW,
                    "View " + view.name() + " is no longer valid: the columns that its * stands for have changed");
        }
        // A view may be all that the reader has of its tables.
        boolean hides = binding.clearance.borrowed > borrowed;
        binding.clearance.hidesRows |= hides;
        return Relation.of(hides ? Fence.around(relation.rel()) : relation.rel(), view.columnNames());
    }

    private @Nullable RexNode asOf(@Nullable AsOfContext clause) {
        if (clause == null) {
            return null;
        }
        RexNode point =
                ExpressionBinder.standalone(binding, Clause.constant("AS OF")).bind(clause.value());
        return clause.SCN() != null
                ? binding.conversions.toExact(point)
                : binding.conversions.toDatetime(TimeZones.comparable(point));
    }

    /** The partition or subpartition that follows a table's name, if one does. */
    @Nullable
    PartitionName partition(TableDefinition table, @Nullable PartitionSelectorContext selector) {
        return selector == null ? null : new PartitionSpecBinder(binding, table).selected(selector);
    }
}
