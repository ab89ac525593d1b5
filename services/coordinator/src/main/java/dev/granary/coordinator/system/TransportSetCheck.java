package dev.granary.coordinator.system;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.error.GranaryException;
import dev.granary.model.transport.TransportSet;
import dev.granary.model.transport.WrittenNames;
import dev.granary.model.type.Datum;
import dev.granary.sql.statement.ProcedureCall;
import java.util.Map;

/** DBMS_TTS.TRANSPORT_SET_CHECK, whose findings the session then reads from TRANSPORT_SET_VIOLATIONS. */
final class TransportSetCheck {
    private TransportSetCheck() {}

    static void run(ProcedureCall call, Execution execution) {
        Map<String, Datum> arguments = call.bind(1, "TS_LIST", "INCL_CONSTRAINTS", "FULL_CHECK");
        try {
            TransportSet set = new TransportSet(
                    execution.state().snapshot(),
                    WrittenNames.list(call.text(arguments, "TS_LIST").orElse("")));
            execution
                    .session()
                    .transportViolations(set.violations(
                            call.flag(arguments, "INCL_CONSTRAINTS").orElse(false),
                            call.flag(arguments, "FULL_CHECK").orElse(false)));
        } catch (GranaryException failure) {
            throw failure.orAt(call.position());
        }
    }
}
