package dev.granary.coordinator.sequence;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.schema.SequenceNumbering;
import dev.granary.sql.statement.QueryPlan;
import java.math.BigDecimal;

/** Numbers one execution's rows, and remembers each sequence's last number for the session's CURRVAL. */
public final class SessionNumbers implements SequenceNumbering.Source {
    private final Sequences sequences;
    private final Execution execution;
    private final long ahead;

    /** @param ahead see {@link Sequences#take} */
    public SessionNumbers(Sequences sequences, Execution execution, long ahead) {
        this.sequences = sequences;
        this.execution = execution;
        this.ahead = ahead;
    }

    @Override
    public long count(QueryPlan query) {
        return ((Datum.Decimal) execution.queries().readAll(query).get(0).get(0))
                .value()
                .longValueExact();
    }

    @Override
    public SequenceNumbering.Run take(ObjectName name, long count) {
        Sequence sequence = Sequence.in(execution.state().snapshot(), name);
        SequenceNumbering.Run run = sequences.take(sequence, count, ahead);
        execution.session().lastNumbers().put(sequence.id(), run.get(count - 1));
        return run;
    }

    @Override
    public BigDecimal current(ObjectName name) {
        BigDecimal last = execution
                .session()
                .lastNumbers()
                .get(Sequence.in(execution.state().snapshot(), name).id());
        if (last == null) {
            throw new GranaryException(
                    ErrorCode.CURRVAL_NOT_DEFINED,
                    "This session has not used " + name + ".NEXTVAL yet, so it has no CURRVAL");
        }
        return last;
    }
}
