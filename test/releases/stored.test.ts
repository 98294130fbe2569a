// What a release stored opens, whole, in every later one.
import t from 'tap'
import { FEATURES, INTERRUPTED, SQLITE, testDatabase } from './databases.js'
import { onSqlite } from './host.js'
import { testSearch } from './search-cases.js'

testDatabase(t, onSqlite, SQLITE)
testDatabase(t, onSqlite, INTERRUPTED)
testDatabase(t, onSqlite, FEATURES)
testSearch(t, onSqlite, SQLITE)
