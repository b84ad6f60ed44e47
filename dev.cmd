@echo off
rem Runs ./dev in the shell that Git for Windows brings. See that file for the commands.
setlocal
for /f "delims=" %%p in ('git --exec-path') do set "shell=%%p\..\..\..\bin\sh.exe"
if not exist "%shell%" (
  echo dev needs Git for Windows. 1>&2
  exit /b 1
)
"%shell%" "%~dp0dev" %*
exit /b %errorlevel%
