package dev.granary.sql.system;

import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** The rows of a system view, and the conditions that the query will put to them. */
public final class SystemScan implements Supplied.Origin {
    private final SystemView<?> view;
    private final String reader;
    private final List<RexNode> conditions;

    /** @param reader whose objects it shows */
    public SystemScan(SystemView<?> view, String reader, List<RexNode> conditions) {
        this.reader = reader;
        this.view = view;
        this.conditions = List.copyOf(conditions);
    }

    public String reader() {
        return reader;
    }

    /** Whether it lists every object for a reader with SELECT ANY DICTIONARY, or only those that the reader has a privilege on. */
    public boolean listsAll() {
        return !view.name().startsWith("ALL_");
    }

    /** Computes these columns, for the rows whose text is not already known to differ from what is looked for. */
    public List<Datum[]> read(Facts facts, List<Integer> positions, Evaluator evaluator) {
        evaluator.precompute(conditions);
        Map<Integer, Datum> required = new TreeMap<>();
        for (RexNode condition : conditions) {
            List<RexNode> operands = Expressions.operands(condition);
            if (condition.getKind() == SqlKind.EQUALS
                    && operands.get(0) instanceof RexInputRef column
                    && evaluator.known(operands.get(1)).orElse(null) instanceof Datum.Text text) {
                required.put(column.getIndex(), text);
            }
        }
        return view.read(facts, positions, required);
    }

    @Override
    public Supplied.Origin testedBy(List<RexNode> tests) {
        return new SystemScan(view, reader, tests);
    }

    @Override
    public List<SqlType> types() {
        return view.types();
    }

    @Override
    public String operation() {
        return "FIXED TABLE FULL";
    }

    @Override
    public String name() {
        return view.name();
    }
}
