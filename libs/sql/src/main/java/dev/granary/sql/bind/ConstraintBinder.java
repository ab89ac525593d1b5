package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Constraint.Kind;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.ColumnConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.ConstraintNameContext;
import dev.granary.sql.grammar.OracleSqlParser.ConstraintStateContext;
import dev.granary.sql.grammar.OracleSqlParser.DropConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierListContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexFateContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.OtherConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.SwitchConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.TableConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.UsingIndexContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.ConstraintRules;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.schema.TableDraft;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Binds the clauses that declare one table's constraints and change their states. */
final class ConstraintBinder {
    private final Binding binding;
    private final SchemaDraft schema;
    private final TableDraft table;
    private final ConstraintRules rules;
    private final IndexBinder indexes;

    ConstraintBinder(Binding binding, SchemaDraft schema, TableDraft table) {
        this.binding = binding;
        this.schema = schema;
        this.table = table;
        this.rules = new ConstraintRules(schema, table);
        this.indexes = new IndexBinder(binding, schema);
    }

    /** Declares the constraints among some elements, whose columns the table has already. */
    void declare(List<ColumnDefinitionContext> columns, List<TableConstraintContext> outOfLine) {
        List<Runnable> foreignKeys = new ArrayList<>();
        BiConsumer<OtherConstraintContext, Runnable> inTurn = (body, declaration) -> {
            // They may refer to a key that is written after them.
            if (body.REFERENCES() != null) {
                foreignKeys.add(declaration);
            } else {
                declaration.run();
            }
        };
        for (ColumnDefinitionContext definition : columns) {
            Column column = table.column(Syntax.name(definition.identifier()));
            for (ColumnConstraintContext clause : definition.columnConstraint()) {
                OtherConstraintContext body = clause.otherConstraint();
                if (body != null) {
                    inTurn.accept(body, () -> declare(clause.identifier(), body, clause.constraintState(), column));
                } else if (clause.NOT() != null) {
                    Syntax.run(clause.start, () -> declareNotNull(clause, column));
                }
            }
        }
        for (TableConstraintContext clause : outOfLine) {
            OtherConstraintContext body = clause.otherConstraint();
            inTurn.accept(body, () -> declare(clause.identifier(), body, clause.constraintState(), null));
        }
        foreignKeys.forEach(Runnable::run);
    }

    /** MODIFY's NULL. */
    void allowNull(Column column) {
        Constraint notNull = notNullOf(column)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.CANNOT_ALLOW_NULL,
                        "Column " + column.name() + " has no NOT NULL constraint to drop"));
        rules.drop(notNull, false, ConstraintRules.IndexFate.KEEP);
        if (table.definition().column(column.id()).notNull()) {
            throw new GranaryException(
                    ErrorCode.CANNOT_ALLOW_NULL, "Column " + column.name() + " is in the primary key");
        }
    }

    void modify(ModifyConstraintContext clause) {
        Constraint constraint = named(clause.constraintName());
        Constraint.State state = state(clause.constraintState(), constraint.state());
        String index = index(constraint.with(state), usingIndex(clause.constraintState()));
        rules.setState(constraint, state, index, clause.CASCADE() != null, fate(null));
    }

    void enableOrDisable(SwitchConstraintContext clause) {
        Constraint constraint = named(clause.constraintName());
        boolean enabled = clause.ENABLE() != null;
        boolean validated = clause.VALIDATE() != null || (enabled && clause.NOVALIDATE() == null);
        Constraint.State state =
                new Constraint.State(enabled, validated, constraint.state().rely());
        String index = index(constraint.with(state), clause.usingIndex());
        rules.setState(constraint, state, index, clause.CASCADE() != null, fate(clause.indexFate()));
    }

    void drop(DropConstraintContext clause) {
        rules.drop(named(clause.constraintName()), clause.CASCADE() != null, fate(clause.indexFate()));
    }

    void rename(RenameConstraintContext clause) {
        rules.rename(called(Syntax.name(clause.identifier(0))), Syntax.name(clause.identifier(1)));
    }

    private void declareNotNull(ColumnConstraintContext clause, Column column) {
        Optional<Constraint> existing = notNullOf(column);
        if (existing.isPresent() && existing.get().state().enabled()) {
            throw new GranaryException(ErrorCode.ALREADY_NOT_NULL, "Column " + column.name() + " is already NOT NULL");
        }
        existing.ifPresent(disabled -> rules.drop(disabled, false, ConstraintRules.IndexFate.KEEP));
        rules.add(constraint(clause.identifier(), Kind.NOT_NULL, List.of(column.id()), null, clause.constraintState()));
    }

    private Optional<Constraint> notNullOf(Column column) {
        return table.findConstraint(
                one -> one.kind() == Kind.NOT_NULL && one.columnIds().contains(column.id()));
    }

    private void declare(
            @Nullable IdentifierContext name,
            OtherConstraintContext body,
            List<ConstraintStateContext> states,
            @Nullable Column column) {
        Syntax.run(body.start, () -> {
            Constraint constraint;
            if (body.CHECK() != null) {
                List<Integer> named = CheckBinder.columnIds(table.definition(), body.expression());
                if (column != null && !List.of(column.id()).containsAll(named)) {
                    throw new GranaryException(
                            ErrorCode.CHECK_NAMES_OTHER_COLUMN,
                            "A check that names other columns must be written apart from column " + column.name());
                }
                constraint = constraint(name, Kind.CHECK, named, null, states)
                        .withCondition(Syntax.source(body.expression()));
            } else if (body.REFERENCES() != null) {
                constraint = constraint(name, Kind.FOREIGN_KEY, keyOf(body, column), reference(body), states);
            } else {
                Kind kind = body.PRIMARY() != null ? Kind.PRIMARY_KEY : Kind.UNIQUE;
                constraint = constraint(name, kind, keyOf(body, column), null, states);
            }
            rules.add(constraint.withIndex(index(constraint, usingIndex(states))));
        });
    }

    private Constraint constraint(
            @Nullable IdentifierContext name,
            Kind kind,
            List<Integer> columnIds,
            Constraint.@Nullable Reference reference,
            List<ConstraintStateContext> states) {
        return new Constraint(
                name == null ? schema.generateName() : Syntax.name(name),
                name == null,
                kind,
                columnIds,
                null,
                reference,
                null,
                state(states, Constraint.State.ENFORCED));
    }

    private List<Integer> keyOf(OtherConstraintContext body, @Nullable Column column) {
        if ((column == null) == (body.key == null)) {
            throw new GranaryException(
                    ErrorCode.SYNTAX_ERROR,
                    column == null
                            ? "The key needs a list of columns"
                            : "A key with a list of columns needs a comma between it and column " + column.name());
        }
        return column != null ? List.of(column.id()) : idsOf(body.key, table);
    }

    /** A foreign key tells which keys its parent has, so the privilege is asked of the user and of the child's owner. */
    private TableDefinition parent(QualifiedNameContext written) {
        TableResolver resolver = new TableResolver(binding);
        resolver.seen(written, "Table");
        TableDefinition parent = resolver.table(written);
        binding.clearance
                .rightsOf(table.original().name().schema())
                .require(Securable.of(parent), ObjectPrivilege.REFERENCES);
        if (!binding.clearance.reader.may(Securable.of(parent), ObjectPrivilege.REFERENCES)) {
            binding.clearance.reader.refuseProtected(parent.name().schema());
        }
        return parent;
    }

    private Constraint.Reference reference(OtherConstraintContext body) {
        TableDraft parent = Syntax.objectName(body.qualifiedName(), binding.schema())
                        .equals(table.original().name())
                ? table
                : schema.table(parent(body.qualifiedName()));
        List<Integer> columnIds = body.parentKey != null
                ? idsOf(body.parentKey, parent)
                : parent.findConstraint(key -> key.kind() == Kind.PRIMARY_KEY)
                        .orElseThrow(() -> new GranaryException(
                                ErrorCode.NO_PRIMARY_KEY,
                                "Table " + parent.original().name() + " has no primary key"))
                        .columnIds();
        Constraint.OnDelete onDelete = Constraint.OnDelete.NO_ACTION;
        if (body.onDelete() != null) {
            onDelete = body.onDelete().CASCADE() != null ? Constraint.OnDelete.CASCADE : Constraint.OnDelete.SET_NULL;
        }
        return new Constraint.Reference(parent.id(), columnIds, onDelete);
    }

    /** ENABLE implies VALIDATE and DISABLE NOVALIDATE; whatever else is not said stays as it was. */
    private static Constraint.State state(List<ConstraintStateContext> clauses, Constraint.State old) {
        Set<Integer> words = new HashSet<>();
        for (ConstraintStateContext clause : clauses) {
            if ((clause.DEFERRABLE() != null && clause.NOT() == null) || clause.DEFERRED() != null) {
                throw Syntax.unsupported(clause, "A deferrable constraint");
            } else if (clause.EXCEPTIONS() != null) {
                throw Syntax.unsupported(clause, "EXCEPTIONS INTO");
            }
            words.add(clause.start.getType());
        }
        Optional<Boolean> enabled = choice(words, OracleSqlLexer.ENABLE, OracleSqlLexer.DISABLE);
        return new Constraint.State(
                enabled.orElse(old.enabled()),
                choice(words, OracleSqlLexer.VALIDATE, OracleSqlLexer.NOVALIDATE)
                        .or(() -> enabled)
                        .orElse(old.validated()),
                choice(words, OracleSqlLexer.RELY, OracleSqlLexer.NORELY).orElse(old.rely()));
    }

    private static Optional<Boolean> choice(Set<Integer> words, int yes, int no) {
        if (words.contains(yes) && words.contains(no)) {
            throw new GranaryException(
                    ErrorCode.SYNTAX_ERROR,
                    "A constraint cannot be both %s and %s"
                            .formatted(
                                    OracleSqlLexer.VOCABULARY.getSymbolicName(yes),
                                    OracleSqlLexer.VOCABULARY.getSymbolicName(no)));
        }
        return words.contains(yes) || words.contains(no) ? Optional.of(words.contains(yes)) : Optional.empty();
    }

    private static @Nullable UsingIndexContext usingIndex(List<ConstraintStateContext> clauses) {
        return clauses.stream()
                .map(ConstraintStateContext::usingIndex)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private @Nullable String index(Constraint key, @Nullable UsingIndexContext clause) {
        if (clause != null && !key.isKey()) {
            throw Syntax.error(clause, ErrorCode.SYNTAX_ERROR, "Only a primary or unique key has an index");
        }
        return clause == null || !key.state().enabled() ? null : indexes.using(table, key, clause);
    }

    private static ConstraintRules.IndexFate fate(@Nullable IndexFateContext clause) {
        if (clause == null) {
            return ConstraintRules.IndexFate.DROP_IF_IMPLICIT;
        }
        return clause.KEEP() != null ? ConstraintRules.IndexFate.KEEP : ConstraintRules.IndexFate.DROP;
    }

    private Constraint named(ConstraintNameContext name) {
        if (name.CONSTRAINT() != null) {
            return called(Syntax.name(name.identifier()));
        } else if (name.PRIMARY() != null) {
            return find(key -> key.kind() == Kind.PRIMARY_KEY, "primary key");
        }
        List<Integer> columnIds = idsOf(name.identifierList(), table);
        return find(key -> key.kind() == Kind.UNIQUE && key.columnIds().equals(columnIds), "such unique key");
    }

    private Constraint called(String name) {
        return find(constraint -> constraint.name().equals(name), "constraint " + name);
    }

    private Constraint find(Predicate<Constraint> test, String what) {
        return table.findConstraint(test)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.CONSTRAINT_NOT_FOUND,
                        "Table " + table.original().name() + " has no " + what));
    }

    private static List<Integer> idsOf(IdentifierListContext list, TableDraft owner) {
        return TableBinder.columnsNamed(list, owner.definition().columns()).stream()
                .map(Column::id)
                .toList();
    }
}
