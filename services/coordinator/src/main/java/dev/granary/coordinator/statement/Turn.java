package dev.granary.coordinator.statement;

import dev.granary.coordinator.workload.Admission;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.Snapshot;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Statement;

/** When a statement queues in its consumer group, and for how long it holds its place. */
final class Turn {
    private final ResourceManager resources;
    private Admission admission;

    Turn(ResourceManager resources, Admission admission) {
        this.resources = resources;
        this.admission = admission;
    }

    /** For another execution of the same statement, which runs in the place that this holds now. */
    Turn shared() {
        return new Turn(resources, admission);
    }

    Admission admission() {
        return admission;
    }

    /** Writes queue before they take locks; any other statement when its first query has been planned. */
    void take(Execution execution, Statement statement) {
        open(execution, execution.state().snapshot());
        execution.closeAtEnd(this::release);
        if (statement instanceof Modification
                || statement instanceof Statement.Insert
                || statement instanceof Statement.CreateTableAs) {
            admission.await();
        }
    }

    /** The commit that ends a request, or comes before DDL, is no statement, but is limited and cancelled as one. */
    @SuppressWarnings("ReferenceEquality")
    void during(Execution execution, Snapshot snapshot, Runnable commitWork) {
        if (admission != Admission.FREE) {
            commitWork.run();
            return;
        }
        open(execution, snapshot);
        try {
            execution.session().activity().whileActive(commitWork);
        } finally {
            release();
        }
    }

    private void open(Execution execution, Snapshot snapshot) {
        admission = resources.admission(
                execution.session(),
                snapshot,
                execution.cancellation(),
                execution.footprint().hidesRows());
    }

    private void release() {
        admission.close();
        admission = Admission.FREE;
    }
}
