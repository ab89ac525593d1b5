-- Depots, delivery zones and 100,000 made-up orders around Lyon. Run it with:
--   ./granary sql --data ./warehouse -f examples/spatial/deliveries.sql
DROP TABLE IF EXISTS depots;
DROP TABLE IF EXISTS zones;
DROP TABLE IF EXISTS deliveries;

CREATE TABLE depots (depot VARCHAR2(20), place SDO_GEOMETRY(4326));
INSERT INTO depots VALUES
  ('Gerland', 'POINT (4.832 45.724)'),
  ('Vaise', '{"type": "Point", "coordinates": [4.805, 45.780]}'),
  ('Bron', SDO_GEOMETRY(2001, 4326, SDO_POINT_TYPE(4.913, 45.738, NULL), NULL, NULL));

CREATE TABLE zones (zone VARCHAR2(20), outline SDO_GEOMETRY(4326));
INSERT INTO zones VALUES
  ('Centre', 'POLYGON ((4.81 45.74, 4.87 45.74, 4.87 45.78, 4.83 45.79, 4.81 45.77, 4.81 45.74))'),
  ('East', ST_MAKEENVELOPE(4.87, 45.70, 4.98, 45.79, 4326));

-- Rows in this order put neighbours in the same segment, so that an area query skips the others.
CREATE TABLE deliveries AS
SELECT id, 5 + ORA_HASH(id, 60) AS amount,
       ST_POINT(4.7 + ORA_HASH(id, 3000, 1) / 10000, 45.6 + ORA_HASH(id, 3000, 2) / 10000, 4326) AS place
FROM (SELECT a * 1000 + b AS id
      FROM (SELECT LEVEL a FROM dual CONNECT BY LEVEL <= 100), (SELECT LEVEL b FROM dual CONNECT BY LEVEL <= 1000))
ORDER BY ST_HILBERT(place);

-- What was ordered within a kilometre of a new shop?
SELECT COUNT(*) AS orders, SUM(amount) AS revenue
FROM deliveries
WHERE SDO_WITHIN_DISTANCE(place, SDO_GEOMETRY(4.75, 45.65), 'distance=1 unit=KM') = 'TRUE';

-- How dense are the orders in each zone?
SELECT z.zone, COUNT(*) AS orders, ROUND(COUNT(*) / MAX(SDO_GEOM.SDO_AREA(z.outline, 0.005, 'unit=SQ_KM'))) AS per_square_km
FROM zones z JOIN deliveries d ON SDO_CONTAINS(z.outline, d.place) = 'TRUE'
GROUP BY z.zone
ORDER BY z.zone;

-- How far is each depot from each zone, in metres?
SELECT depot, zone, ROUND(ST_DISTANCE(place, outline)) AS metres FROM depots, zones ORDER BY depot, zone;

SELECT depot, SDO_UTIL.TO_GEOJSON(place) AS geojson FROM depots ORDER BY depot;
