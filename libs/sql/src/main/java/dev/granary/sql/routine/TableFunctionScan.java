package dev.granary.sql.routine;

import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** The rows of one call of a table function. */
public final class TableFunctionScan implements Supplied.Origin {
    private final DeclaredFunction function;
    private final List<RexNode> arguments;
    private final @Nullable QueryPlan cursor;

    public TableFunctionScan(DeclaredFunction function, List<RexNode> arguments, @Nullable QueryPlan cursor) {
        this.function = function;
        this.arguments = List.copyOf(arguments);
        this.cursor = cursor;
    }

    public DeclaredFunction function() {
        return function;
    }

    /** All but the cursor. */
    public List<Datum> arguments(Evaluator evaluator) {
        return evaluator.evaluate(arguments);
    }

    public Optional<QueryPlan> cursor() {
        return Optional.ofNullable(cursor);
    }

    @Override
    public List<SqlType> types() {
        return function.columnTypes();
    }

    @Override
    public List<RelNode> sources() {
        return cursor == null ? List.of() : List.of(cursor.root());
    }

    @Override
    public String operation() {
        return "COLLECTION ITERATOR PICKLER FETCH";
    }

    @Override
    public String name() {
        return function.name().name();
    }
}
