package dev.granary.sql.plan;

import dev.granary.model.fragment.Operator;
import dev.granary.model.placement.CellInfo;
import dev.granary.sql.emit.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one fragment took on one cell, or on the coordinator if the cell is null.
 *
 * @param nanos from its start until its last row, without the time that its rows waited to be read
 * @param bytes that it sent over the network
 */
public record TaskFigures(
        Stage stage, @Nullable CellInfo cell, long nanos, long rows, long bytes, List<Operator> operators) {}
