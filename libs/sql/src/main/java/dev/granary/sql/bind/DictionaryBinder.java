package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.fragment.RaisedError;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.grammar.OracleSqlParser.DescribeStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.AuditScan;
import dev.granary.sql.system.ObjectDdl;
import dev.granary.sql.system.SystemScan;
import dev.granary.sql.system.SystemView;
import dev.granary.sql.system.SystemViews;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Binds system views, DESCRIBE and DBMS_METADATA's functions. */
final class DictionaryBinder {
    private static final int TYPE = 0;
    private static final int OWNER = 1;
    private static final int NAME = 2;
    private static final int DDL = 3;

    /** Its first operand, or else an error with its second as the message. */
    private static final Primitive FOUND = new Primitive(
            "FOUND",
            call -> Code.of(
                    "coalesce(" + call.get(0).text() + ", error("
                            + RaisedError.markSql(
                                    ErrorCode.OBJECT_NOT_FOUND, call.get(1).text()) + "))",
                    PhysicalType.TEXT));

    private static final Primitive NOT_FOUND_MESSAGE = new Primitive(
            "NOT_FOUND_MESSAGE",
            call -> Code.of(
                    Code.fill(
                            "concat($0, ' of type ', $1, ' was found for \"', $2, '\" in schema \"', $3, '\"')",
                            call.get(0),
                            call.get(1),
                            call.get(2),
                            call.get(3)),
                    PhysicalType.TEXT));

    private final Binding binding;

    DictionaryBinder(Binding binding) {
        this.binding = binding;
    }

    Optional<Relation> systemView(ObjectName name, boolean bare) {
        if (!bare && !name.schema().equals(Securable.SYS)) {
            return Optional.empty();
        } else if (name.name().equals(AuditScan.NAME)) {
            binding.clearance.uses.add(new Footprint.Use("SELECT", new ObjectName(Securable.SYS, AuditScan.NAME)));
            Rights definer = binding.clearance.rightsOf(binding.definer());
            if (!definer.reaches(BuiltIn.AUDIT_VIEWER)) {
                throw definer.lacks("the role " + BuiltIn.AUDIT_VIEWER);
            }
            if (!binding.clearance.reader.reaches(BuiltIn.AUDIT_VIEWER)) {
                binding.clearance.borrow(
                        definer,
                        BuiltIn.AUDIT_VIEWER,
                        definer.administers(BuiltIn.AUDIT_VIEWER) || definer.has(SystemPrivilege.GRANT_ANY_ROLE));
            }
            return Optional.of(Relation.of(new Supplied(new AuditScan(List.of())), AuditScan.columnNames()));
        }
        return SystemViews.find(name.name()).map(view -> {
            if (SystemViews.isOpen(view)) {
                return Relation.of(new Supplied(scanOf(view)), view.columnNames());
            }
            SystemPrivilege needed = SystemPrivilege.SELECT_ANY_DICTIONARY;
            Clearance clearance = binding.clearance;
            clearance.require(binding.definer(), needed);
            clearance.uses.add(new Footprint.Use("SELECT", new ObjectName(Securable.SYS, name.name())));
            Rights definer = clearance.rightsOf(binding.definer());
            if (!clearance.reader.has(needed)) {
                clearance.borrow(definer, needed.words(), definer.mayPassOn(needed));
            }
            return Relation.of(new Supplied(new SystemScan(view, definer.user(), List.of())), view.columnNames());
        });
    }

    private SystemScan scanOf(SystemView<?> view) {
        return new SystemScan(view, binding.clearance.reader.user(), List.of());
    }

    Statement describe(DescribeStatementContext node) {
        binding.clearance.describing = true;
        Relation relation = new QueryBinder(binding)
                .bind(
                        Syntax.at(
                                node.start,
                                () -> SqlParser.query("SELECT * FROM " + Syntax.source(node.describedTable()))),
                        Surroundings.NONE);
        QualifiedNameContext written = node.describedTable().qualifiedName();
        Snapshot snapshot = binding.environment.snapshot();
        Optional<TableDefinition> table = snapshot.table(Synonym.resolve(
                        snapshot,
                        Syntax.objectName(written, binding.schema()),
                        written.identifier().size() == 1))
                .filter(found -> node.describedTable().atLink() == null)
                .map(Table::definition);
        List<SqlType> types = new QueryPlan(relation.rel(), relation.names()).types();
        List<List<RexNode>> rows = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            String name = relation.names().get(i);
            boolean notNull = table.flatMap(definition -> definition.column(name))
                    .map(Column::notNull)
                    .orElse(false);
            rows.add(List.of(
                    text(name),
                    text(notNull ? "NOT NULL" : ""),
                    text(types.get(i).toString())));
        }
        return new Statement.Select(new QueryPlan(new Rows(rows), List.of("Name", "Null?", "Type")));
    }

    /** The call becomes a sub-query of a view of every object's DDL, so its arguments may differ from row to row. */
    RexNode metadata(FunctionCallContext call, List<RexNode> given) {
        String function = Syntax.name(call.functionName().identifier());
        boolean dependent = function.equals("GET_DEPENDENT_DDL");
        if (!dependent && !function.equals("GET_DDL")) {
            throw Syntax.unsupported(call, "DBMS_METADATA." + function);
        } else if (given.size() < 2 || given.size() > 3) {
            throw Syntax.error(
                    call, ErrorCode.WRONG_ARGUMENT_COUNT, function + " takes a type, a name and perhaps a schema");
        }
        List<String> types = dependent ? ObjectDdl.DEPENDENT_TYPES : ObjectDdl.TYPES;
        if (Expressions.constantValue(given.get(0)) instanceof Datum.Text type && !types.contains(type.value())) {
            throw Syntax.error(
                    call.expression(0),
                    ErrorCode.INVALID_ARGUMENT,
                    "The type must be one of " + String.join(", ", types));
        }
        List<RexNode> arguments =
                new ArrayList<>(given.stream().map(binding.conversions::toText).toList());
        if (arguments.size() == 2) {
            arguments.add(text(binding.schema()));
        }
        List<Integer> outerIds = new ArrayList<>();
        List<RexNode> outerValues = new ArrayList<>();
        List<RexNode> inside = new ArrayList<>();
        for (RexNode argument : arguments) {
            if (Expressions.isFixed(argument)) {
                inside.add(argument);
            } else {
                int id = binding.nextOuterId();
                outerIds.add(id);
                outerValues.add(argument);
                inside.add(Expressions.call(new Meaning.Outer(id), Types.of(argument), List.of()));
            }
        }
        RelNode all = new Supplied(scanOf(dependent ? ObjectDdl.DEPENDENT : ObjectDdl.OWN));
        RexNode ownerless = Expressions.test(SqlStdOperatorTable.IS_NULL, Expressions.column(all, OWNER));
        RelNode matching = Relations.filter(
                all,
                List.of(
                        is(all, TYPE, inside.get(0)),
                        is(all, NAME, inside.get(1)),
                        Expressions.or(List.of(ownerless, is(all, OWNER, inside.get(2))))));
        RexNode ddl = Expressions.call(
                new Meaning.SubQuery(
                        Meaning.Use.SCALAR,
                        Relations.project(matching, List.of(Expressions.column(all, DDL))),
                        outerIds),
                SqlType.CLOB,
                outerValues);
        RexNode message = Expressions.call(
                NOT_FOUND_MESSAGE,
                SqlType.TEXT,
                text(dependent ? "No dependent object" : "No object"),
                arguments.get(0),
                arguments.get(1),
                arguments.get(2));
        return Expressions.call(FOUND, SqlType.CLOB, ddl, message);
    }

    private static RexNode is(RelNode rows, int column, RexNode value) {
        return Expressions.test(SqlStdOperatorTable.EQUALS, Expressions.column(rows, column), value);
    }

    private static RexNode text(String value) {
        return Expressions.constant(Datum.of(value), SqlType.TEXT);
    }
}
