package dev.granary.coordinator.load.stage;

import dev.granary.coordinator.load.column.BlockWriter;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.model.type.Width;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Encodes buffered rows as blocks, each of one partition. */
final class BlockEncoder {
    private record Run(int partition, int from, int to) {}

    private final int maxRows;
    private final BlockWriter byColumn = new BlockWriter();
    private final BlockWriter byPartition = new BlockWriter();

    BlockEncoder(int maxRows) {
        this.maxRows = maxRows;
    }

    /**
     * Encodes column by column and then rearranges the pieces, because one column stays in the processor's cache while
     * every partition picks its rows from it, and all the columns together would not.
     *
     * @param order the rows, sorted by partition
     * @param ends for each partition, where its rows end in that order
     */
    List<StagedBlock> encode(ColumnBuffer[] columns, int[] order, int[] ends, Spill spill) {
        List<Run> runs = new ArrayList<>();
        for (int partition = 0; partition < ends.length; partition++) {
            for (int from = start(ends, partition), to; from < ends[partition]; from = to) {
                to = from + Math.min(maxRows, ends[partition] - from);
                runs.add(new Run(partition, from, to));
            }
        }
        Width[][] widths = new Width[runs.size()][columns.length];
        int[] pieceEnds = new int[columns.length * runs.size()];
        byColumn.clear();
        for (int column = 0; column < columns.length; column++) {
            for (int i = 0; i < runs.size(); i++) {
                widths[i][column] = columns[column].encode(
                        order, runs.get(i).from(), runs.get(i).to(), byColumn);
                pieceEnds[column * runs.size() + i] = byColumn.size();
            }
        }
        int[] blockEnds = new int[runs.size()];
        byPartition.clear();
        for (int i = 0; i < runs.size(); i++) {
            for (int piece = i; piece < pieceEnds.length; piece += runs.size()) {
                byPartition.putFrom(byColumn, start(pieceEnds, piece), pieceEnds[piece]);
            }
            blockEnds[i] = byPartition.size();
        }
        long offset = spill.append(byPartition.bytes(), byPartition.size());
        List<StagedBlock> blocks = new ArrayList<>();
        for (int i = 0; i < runs.size(); i++) {
            int rows = runs.get(i).to() - runs.get(i).from();
            Block block = new Block(offset + start(blockEnds, i), blockEnds[i] - start(blockEnds, i), rows);
            blocks.add(new StagedBlock(runs.get(i).partition(), block, Arrays.asList(widths[i])));
        }
        return blocks;
    }

    private static int start(int[] ends, int index) {
        return index == 0 ? 0 : ends[index - 1];
    }
}
