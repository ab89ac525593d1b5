package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.DeclaredFunction.Field;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.CreateFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.DataTypeContext;
import dev.granary.sql.grammar.OracleSqlParser.DropFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionFieldContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionFieldsContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.TableArgumentContext;
import dev.granary.sql.grammar.OracleSqlParser.TableFunctionContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.routine.TableFunctionScan;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;

/** Binds the declarations of table functions, and their calls. */
final class TableFunctionBinder extends OracleSqlBaseVisitor<Statement> {
    private static final int MAX_FIELDS = 1000;

    private final Binding binding;
    private final Snapshot snapshot;

    TableFunctionBinder(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    @Override
    public Statement visitCreateFunction(CreateFunctionContext node) {
        List<Field> parameters = node.parameters == null ? List.of() : fields(node.parameters, 1);
        String className = Syntax.string(node.STRING().getSymbol());
        if (!className.matches("[\\p{javaJavaIdentifierPart}.]{1,1000}")) {
            throw Syntax.error(
                    node.STRING().getSymbol(),
                    ErrorCode.INVALID_DEFINITION,
                    "NAME takes only a class, as in 'org.example.Split'");
        }
        DeclaredFunction function = new DeclaredFunction(
                binding.newName(node.qualifiedName()), parameters, fields(node.columns, 0), className);
        return new Statement.Define(List.of(new ObjectChange.PutObject(function, node.REPLACE() != null)));
    }

    @Override
    public Statement visitDropFunction(DropFunctionContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        if (DeclaredFunction.find(snapshot, name).isPresent()) {
            return new Statement.Define(List.of(new ObjectChange.DropObject(CatalogObject.Namespace.RELATION, name)));
        } else if (node.IF() == null) {
            throw absent(node.qualifiedName());
        }
        return new Statement.Define(List.of());
    }

    Relation call(TableFunctionContext node, Surroundings surroundings) {
        if (binding.clearance.home != null) {
            // They would not take on the policies and the encryption of the tables in its cursor.
            throw Syntax.unsupported(node, "A table function in a materialized view or a policy");
        }
        ObjectName name = new TableResolver(binding).seen(node.qualifiedName(), "Table function");
        DeclaredFunction function =
                DeclaredFunction.find(snapshot, name).orElseThrow(() -> absent(node.qualifiedName()));
        Syntax.run(
                node.start,
                () -> binding.require(Securable.named(snapshot, name).orElseThrow(), ObjectPrivilege.EXECUTE));
        if (node.tableArgument().size() != function.parameters().size()) {
            throw Syntax.error(
                    node,
                    ErrorCode.WRONG_ARGUMENT_COUNT,
                    "%s takes %d arguments, not %d"
                            .formatted(
                                    name,
                                    function.parameters().size(),
                                    node.tableArgument().size()));
        }
        List<RexNode> values = new ArrayList<>();
        QueryPlan cursor = null;
        for (int i = 0; i < function.parameters().size(); i++) {
            TableArgumentContext given = node.tableArgument(i);
            SqlType type = function.parameters().get(i).type();
            if ((type == null) != (given.query() != null)) {
                throw Syntax.error(
                        given,
                        ErrorCode.TYPE_MISMATCH,
                        "Argument %d of %s must be %s"
                                .formatted(i + 1, name, type == null ? "CURSOR(query)" : "a " + type));
            } else if (type == null) {
                cursor = cursor(given, surroundings);
            } else {
                RexNode value = ExpressionBinder.standalone(binding, Clause.constant("an argument of a table function"))
                        .bind(given.expression());
                values.add(Syntax.at(given.start, () -> converted(value, type)));
            }
        }
        return Relation.of(
                        new Supplied(new TableFunctionScan(function, values, cursor)),
                        function.columns().stream().map(Field::name).toList())
                .calledBy(name.schema(), name.name());
    }

    /** As in Oracle, a parameter's type does not cut or round its value. */
    private RexNode converted(RexNode value, SqlType type) {
        return binding.conversions.toFamilyOf(value, type.kind() == SqlType.Kind.NUMBER ? SqlType.NUMBER : type);
    }

    private QueryPlan cursor(TableArgumentContext given, Surroundings surroundings) {
        Relation rows = new QueryBinder(binding).bind(given.query(), surroundings);
        if (Relations.isCorrelated(rows.rel())) {
            throw Syntax.unsupported(given, "A cursor that uses the rows of an enclosing query");
        }
        List<RexNode> columns = Expressions.columns(rows.rel(), rows.names().size()).stream()
                .map(binding.conversions::toResult)
                .toList();
        return new QueryPlan(Relations.project(rows.rel(), columns), rows.names(), Hints.in(given.query()));
    }

    private static List<Field> fields(FunctionFieldsContext list, int cursors) {
        List<FunctionFieldContext> written = list.functionField();
        if (written.size() > MAX_FIELDS) {
            throw Syntax.error(
                    list,
                    ErrorCode.LIMIT_EXCEEDED,
                    "A function may have " + MAX_FIELDS + " parameters, and as many columns");
        } else if (written.stream().filter(field -> field.dataType() == null).count() > cursors) {
            throw Syntax.error(list, ErrorCode.INVALID_DEFINITION, "A function may take one cursor, and return none");
        }
        List<Field> fields = written.stream()
                .map(field -> new Field(
                        Syntax.name(field.identifier()), field.dataType() == null ? null : typeOf(field.dataType())))
                .toList();
        TableBinder.requireDistinct(fields.stream().map(Field::name).toList(), written::get);
        return fields;
    }

    private static SqlType typeOf(DataTypeContext type) {
        return type.getText().equalsIgnoreCase("VARCHAR2") ? SqlType.TEXT : DataTypes.of(type);
    }

    private GranaryException absent(QualifiedNameContext written) {
        return Syntax.error(
                written,
                ErrorCode.TABLE_NOT_FOUND,
                "Table function " + Syntax.objectName(written, binding.schema()) + " does not exist");
    }
}
