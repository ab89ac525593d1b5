package dev.granary.coordinator.load.column;

import dev.granary.model.catalog.Column;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.spatial.Geometries;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Geometries, in their canonical text. */
final class GeometryBuffer extends ByteStringBuffer {
    private final int srid;

    GeometryBuffer(Column column, ValueRules rules) {
        super(column, rules);
        srid = Geometries.sridOf(column.type());
    }

    @Override
    public void addText(byte[] text, int from, int to) {
        String canonical;
        try {
            canonical = Geometries.canonical(string(text, from, to), srid);
        } catch (GranaryException invalid) {
            throw new BadValue(invalid.code(), "cannot be stored. " + invalid.getMessage());
        }
        byte[] bytes = canonical.getBytes(StandardCharsets.US_ASCII);
        int start = allot(bytes.length);
        System.arraycopy(bytes, 0, data, start, bytes.length);
    }

    /** WKB starts with a byte that no text does. */
    @Override
    public void addBytes(byte[] bytes, int from, int to) {
        if (bytes[from] == 0 || bytes[from] == 1) {
            add(Datum.of(HexFormat.of().formatHex(bytes, from, to)));
        } else {
            super.addBytes(bytes, from, to);
        }
    }

    @Override
    Datum valueAt(int row) {
        return new Datum.Text(string(data, start(row), end(row)));
    }
}
